"""The wording of every note and warning. Errors are worded where they are raised."""
