from faceapp.faces.models import Addition, Consent, Duplicate, GuardianLink, Template

# A restore must not bring back a face, consent or link that was withdrawn since. Objections are kept.
LEFT_OUT = [Consent, GuardianLink, Template, Addition, Duplicate]
