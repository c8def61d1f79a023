import os
import uuid

import pytest
import requests

BASE_URL = os.environ.get("BASE_URL", "http://localhost:18300")


class Client(requests.Session):
    def request(self, method, path, **kwargs):
        kwargs.setdefault("timeout", 15)
        return super().request(method, BASE_URL + path, **kwargs)


@pytest.fixture
def client():
    with Client() as session:
        yield session


@pytest.fixture
def customer(client):
    """A client logged in to a new account."""
    credentials = {"email": f"customer-{uuid.uuid4().hex[:8]}@example.com", "password": "s3cret-pass"}
    assert client.post("/register", json=credentials).status_code == 201
    response = client.post("/login", json=credentials)
    assert response.status_code == 200
    client.headers["Authorization"] = f"Bearer {response.json()['token']}"
    return client
