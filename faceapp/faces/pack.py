from django.conf import settings

from faceapp.vision import packs


def current() -> packs.Pack:
    """The site's pack, for its model id and thresholds. Its terms are checked where weights are loaded."""
    return packs.choose(settings.PACK, settings.MODELS_DIR, terms_accepted=True)


def model_id() -> str | None:
    """None when the pack's setting is wrong, which must not take the rest of the site down."""
    try:
        return current().model_id
    except packs.PackError:
        return None
