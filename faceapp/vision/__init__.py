"""Faces in pictures: finding, measuring and matching them. Nothing here knows of Django.

Web processes may import `packs`, `weights`, `geometry`, `pose`, `templates`, `matching` and
`identification`: those load no inference library.
"""

import os

# Both runtimes read these as they are imported, and report to their makers otherwise.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
