"""Search by meaning. Only `encoder`, `vectors` and a model's download need the `semantic` extra."""

import os

# Both libraries report on their use unless these are set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
