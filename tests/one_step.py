"""Preprocessing steps as plain functions, which fit them and apply them."""

from coassign.preprocess.arrangement import complete
from coassign.preprocess.fitted import NOTHING, fit_step
from coassign.preprocess.recipe import Fitter
from coassign.registry.steps import with_defaults


def fit_steps(given, steps, known=NOTHING):
    return Fitter(given, known, []).fit(complete(steps))


def as_function(name):
    def run(given, **options):
        result, _, sentence = fit_step(name, with_defaults(name, **options)[name], given)
        return result, sentence

    return run
