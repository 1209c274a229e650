import pytest
from support.loopback import Answer, serving


@pytest.fixture
def server():
    with serving(lambda request: Answer({"error": {"message": "not scripted"}}, 400)) as running:
        yield running
