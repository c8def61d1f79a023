"""The part of Stripe's API that the app uses, kept in memory."""

import functools
import hmac
import json
import os
import secrets
import signal
import sys
import threading
import time

import requests
from flask import Flask, request

app = Flask(__name__)
lock = threading.Lock()
intents, refunds, replies = {}, {}, {}


def new_id(prefix):
    return f"{prefix}_{secrets.token_hex(12)}"


def error(status, kind, message):
    return {"error": {"type": kind, "message": message}}, status


def idempotent(view):
    @functools.wraps(view)
    def wrapper():
        key = request.headers.get("Idempotency-Key") or new_id("key")
        params = (request.path, request.form.to_dict())
        with lock:
            if key not in replies:
                replies[key] = params, view()
                return replies[key][1]
            first_params, (body, status) = replies[key]
        if params != first_params:
            return error(400, "idempotency_error", "This key was used with other parameters.")
        return body, status, {"Idempotent-Replayed": "true"}

    return wrapper


def send_webhook(kind, resource):
    event = {"id": new_id("evt"), "object": "event", "type": kind, "data": {"object": resource}}
    payload = json.dumps(event)
    for attempt in range(10):
        time.sleep(1 if attempt else 0.1)
        now = int(time.time())
        secret = os.environ["WEBHOOK_SECRET"].encode()
        signature = hmac.new(secret, f"{now}.{payload}".encode(), "sha256").hexdigest()
        headers = {"Content-Type": "application/json", "Stripe-Signature": f"t={now},v1={signature}"}
        try:
            requests.post(
                os.environ["WEBHOOK_URL"], payload, headers=headers, timeout=3
            ).raise_for_status()
            return
        except requests.RequestException as failure:
            print(f"webhook {event['id']} failed: {failure}")


@app.before_request
def authenticate():
    if not request.headers.get("Authorization", "").startswith("Bearer sk_test_"):
        return error(401, "invalid_request_error", "Invalid API key.")


@app.post("/v1/payment_intents")
@idempotent
def create_payment_intent():
    form = request.form
    if form["payment_method"] == "pm_card_chargeDeclined":
        return error(402, "card_error", "Your card was declined.")
    intent = {
        "id": new_id("pi"),
        "object": "payment_intent",
        "amount": int(form["amount"]),
        "currency": form["currency"],
        "status": "succeeded",
        "metadata": {k[len("metadata[") : -1]: v for k, v in form.items() if k.startswith("metadata[")},
    }
    intents[intent["id"]] = intent
    print(f"charged {intent['amount']} {intent['metadata']}")
    threading.Thread(target=send_webhook, args=("payment_intent.succeeded", intent), daemon=True).start()
    return intent, 200


@app.post("/v1/refunds")
@idempotent
def create_refund():
    intent = intents.get(request.form["payment_intent"])
    if intent is None:
        return error(404, "invalid_request_error", "No such payment_intent.")
    if intent["id"] in refunds:
        return error(400, "invalid_request_error", "This payment has already been refunded.")
    refunds[intent["id"]] = {
        "id": new_id("re"),
        "object": "refund",
        "amount": intent["amount"],
        "payment_intent": intent["id"],
        "status": "succeeded",
    }
    print(f"refunded {intent['amount']} {intent['metadata']}")
    return refunds[intent["id"]], 200


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
app.run("0.0.0.0", 8443, ssl_context=("/certs/stripe.pem", "/certs/stripe.key"))
