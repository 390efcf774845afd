"""The names by which a reader knows a feature."""

from collections.abc import Sequence

from coassign.inputs.features import FeatureInfo


def symbol_of(feature: str, info: FeatureInfo) -> str | None:
    return info.get(feature, {}).get("symbol") or None


def with_symbol(feature: str, info: FeatureInfo) -> str:
    """Put the symbol before the identifier, as in "XIST (ENSG00000229807)"."""
    symbol = symbol_of(feature, info)
    return feature if symbol in (None, feature) else f"{symbol} ({feature})"


def view_of(feature: str, views: Sequence[str]) -> str | None:
    """Find the view of a feature called `view:feature`. Either part may hold colons of its own."""
    return next((view for view in views if feature.startswith(f"{view}:")), None)


def listed_name(feature: str, info: FeatureInfo, views: Sequence[str]) -> str:
    """Give its symbol, or else its identifier without any view's name."""
    view = view_of(feature, views)
    return symbol_of(feature, info) or (feature if view is None else feature[len(view) + 1 :])
