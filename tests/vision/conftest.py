from tests.support.portraits import pipeline, workers  # noqa: F401
