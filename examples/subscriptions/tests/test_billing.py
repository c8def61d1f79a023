import time

CARD = "pm_card_visa"


def wait_until_active(customer):
    deadline = time.monotonic() + 15
    while time.monotonic() < deadline:
        response = customer.get("/account")
        if response.ok and response.json()["subscriptions"][0]["status"] == "active":
            return
        time.sleep(0.2)
    raise AssertionError("the subscription did not become active")


def test_register_and_log_in(client):
    credentials = {"email": "first.customer@example.com", "password": "s3cret-pass"}

    response = client.post("/register", json=credentials)
    assert response.status_code == 201
    assert response.json()["email"] == credentials["email"]

    response = client.post("/login", json=credentials)
    assert response.status_code == 200
    assert response.json()["token"]


def test_new_account_is_empty(customer):
    account = customer.get("/account").json()

    assert account["credits"] == 0
    assert account["subscriptions"] == []


def test_subscribe(customer):
    response = customer.post("/subscriptions", json={"plan": "starter", "payment_method": CARD})

    assert response.status_code == 201
    assert response.json()["plan"] == "starter"
    assert [invoice["amount"] for invoice in customer.get("/invoices").json()] == [900]


def test_cancel_a_paid_subscription(customer):
    response = customer.post("/subscriptions", json={"plan": "pro", "payment_method": CARD})
    assert response.status_code == 201
    wait_until_active(customer)
    assert customer.get("/invoices").json()[0]["status"] == "paid"

    response = customer.post(f"/subscriptions/{response.json()['id']}/cancel")

    assert response.status_code == 200
    assert response.json()["status"] == "canceled"


def test_buy_credits(customer):
    response = customer.post("/credits/purchases", json={"pack": "small", "payment_method": CARD})

    assert response.status_code == 202
    assert response.json()["credits"] == 100
    assert response.json()["amount"] == 500


def test_redeem_promo_code(customer):
    response = customer.post("/credits/promo", json={"code": "WELCOME50"})

    assert response.status_code == 200
    assert customer.get("/account").json()["credits"] == 50
