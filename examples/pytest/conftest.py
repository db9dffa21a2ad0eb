import json
import os
import urllib.error
import urllib.request

import pytest


def control(path, **arguments):
    """Work one of Rivulet's test controls. `rivulet run` sets the variable."""
    url = f"{os.environ['RIVULET_URL']}/api/{path}"
    request = urllib.request.Request(url, json.dumps(arguments).encode(), {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        pytest.fail(refusal.read().decode())


@pytest.fixture(autouse=True)
def rivulet():
    """Start every test with an empty broker."""
    control("reset")
    return control
