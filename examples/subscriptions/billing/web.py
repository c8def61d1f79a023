import hashlib
import os
import re
import secrets

import stripe
from flask import Flask, abort, request
from sqlalchemy import select, update
from sqlalchemy.exc import DBAPIError, IntegrityError
from werkzeug.exceptions import HTTPException
from werkzeug.security import check_password_hash, generate_password_hash

from . import tasks
from .models import (
    Base,
    CreditPurchase,
    Invoice,
    PromoRedemption,
    Session,
    Subscription,
    Token,
    User,
    engine,
)
from .payments import dollars, stripe_client

PLANS = {"starter": 900, "pro": 2900}
CREDIT_PACKS = {"small": (100, 500), "large": (500, 2000)}  # credits, cents
PROMO_CODES = {"WELCOME50": 50}

app = Flask(__name__)
stripe_api = stripe_client(retries=2)


def create_app():
    tasks.wait_for_services()
    Base.metadata.create_all(engine)
    engine.dispose()  # gunicorn forks after this
    return app


@app.errorhandler(HTTPException)
def http_error(error):
    return {"error": error.description}, error.code


@app.errorhandler(DBAPIError)
@app.errorhandler(tasks.BrokerError)
@app.errorhandler(stripe.StripeError)
def unavailable(error):
    app.logger.error("%s %s failed", request.method, request.path, exc_info=error)
    return {"error": "temporarily unavailable"}, 503


def field(name, choices=None):
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, str) or not 0 < len(value) <= 255:
        abort(400, f"{name} is required")
    if choices is not None and value not in choices:
        abort(400, f"unknown {name}")
    return value


def digest(token):
    return hashlib.sha256(token.encode()).hexdigest()


def current_user(db):
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    user = db.scalar(select(User).join(Token).where(Token.digest == digest(token)))
    return user or abort(401, "please log in")


def add_credits(db, user_id, credits):
    db.execute(update(User).where(User.id == user_id).values(credits=User.credits + credits))


def subscription_json(subscription):
    return {"id": subscription.id, "plan": subscription.plan, "status": subscription.status}


@app.get("/health")
def health():
    return {"status": "ok"}


@app.post("/register")
def register():
    email = field("email").lower()
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        abort(400, "email is not valid")
    user = User(email=email, password_hash=generate_password_hash(field("password")))
    try:
        with Session.begin() as db:
            db.add(user)
            tasks.queue_email(db, email, "Welcome", "Your account is ready.")
    except IntegrityError:
        abort(409, "email is already registered")
    return {"id": user.id, "email": user.email}, 201


@app.post("/login")
def login():
    token = secrets.token_urlsafe(32)
    with Session.begin() as db:
        user = db.scalar(select(User).where(User.email == field("email").lower()))
        if user is None or not check_password_hash(user.password_hash, field("password")):
            abort(401, "wrong email or password")
        db.add(Token(user_id=user.id, digest=digest(token)))
    return {"token": token}


@app.get("/account")
def account():
    with Session() as db:
        user = current_user(db)
        subscriptions = db.scalars(select(Subscription).filter_by(user_id=user.id))
        return {
            "email": user.email,
            "credits": user.credits,
            "subscriptions": [subscription_json(s) for s in subscriptions],
        }


@app.get("/invoices")
def invoices():
    with Session() as db:
        user = current_user(db)
        rows = db.scalars(select(Invoice).join(Subscription).filter_by(user_id=user.id))
        return [{"id": i.id, "amount": i.amount, "status": i.status} for i in rows]


@app.post("/subscriptions")
def subscribe():
    plan, payment_method = field("plan", PLANS), field("payment_method")
    with Session.begin() as db:
        user = current_user(db)
        db.refresh(user, with_for_update=True)
        live = Subscription.status.in_(["incomplete", "active"])
        if db.scalar(select(Subscription).filter_by(user_id=user.id).where(live)):
            abort(409, "you already have a subscription")
        subscription = Subscription(user_id=user.id, plan=plan, payment_method=payment_method)
        invoice = Invoice(subscription=subscription, amount=PLANS[plan])
        db.add(invoice)
    try:
        tasks.enqueue(tasks.collect_invoice, invoice.id, retry=False)
    except Exception:
        app.logger.exception("could not queue invoice %s", invoice.id)
    return subscription_json(subscription), 201


@app.post("/subscriptions/<subscription_id>/cancel")
def cancel(subscription_id):
    """Cancel under the money-back guarantee."""
    with Session.begin() as db:
        user = current_user(db)
        subscription = db.get(Subscription, subscription_id, with_for_update=True)
        if subscription is None or subscription.user_id != user.id:
            abort(404, "no such subscription")
        if subscription.status != "active":
            abort(409, "subscription is not active")
        subscription.status = "canceled"
        invoice = db.scalar(select(Invoice).filter_by(subscription_id=subscription.id))
    stripe_api.refunds.create(
        {"payment_intent": invoice.payment_intent_id},
        {"idempotency_key": f"refund-{invoice.id}"},
    )
    with Session.begin() as db:
        db.get(Invoice, invoice.id).status = "refunded"
        tasks.queue_email(db, user.email, "Your refund", f"We refunded {dollars(invoice.amount)}.")
    return subscription_json(subscription)


@app.post("/credits/purchases")
def buy_credits():
    """Take the payment. The credits are added when Stripe's webhook confirms it."""
    credits, amount = CREDIT_PACKS[field("pack", CREDIT_PACKS)]
    payment_method = field("payment_method")
    with Session.begin() as db:
        purchase = CreditPurchase(user_id=current_user(db).id, credits=credits, amount=amount)
        db.add(purchase)
    try:
        stripe_api.payment_intents.create(
            {
                "amount": amount,
                "currency": "usd",
                "payment_method": payment_method,
                "confirm": True,
                "metadata": {"purchase_id": purchase.id},
            },
            {"idempotency_key": f"purchase-{purchase.id}"},
        )
    except stripe.CardError:
        with Session.begin() as db:
            db.get(CreditPurchase, purchase.id).status = "failed"
        abort(402, "your card was declined")
    return {"id": purchase.id, "credits": credits, "amount": amount}, 202


@app.post("/credits/promo")
def redeem_promo():
    code = field("code", PROMO_CODES)
    with Session() as db:
        user = current_user(db)
        db.add(PromoRedemption(user_id=user.id, code=code))
        try:
            db.commit()
        except IntegrityError:
            abort(409, "you have already used a promo code")
        add_credits(db, user.id, PROMO_CODES[code])
        db.commit()
    return {"code": code, "credits": PROMO_CODES[code]}


@app.post("/webhooks/stripe")
def stripe_webhook():
    try:
        event = stripe.Webhook.construct_event(
            request.get_data(),
            request.headers.get("Stripe-Signature", ""),
            os.environ["STRIPE_WEBHOOK_SECRET"],
        )
    except (ValueError, stripe.SignatureVerificationError):
        abort(400, "bad signature")
    if event.type == "payment_intent.succeeded" and "purchase_id" in event.data.object.metadata:
        complete_purchase(event.data.object.metadata["purchase_id"])
    return {"received": True}


def complete_purchase(purchase_id):
    with Session.begin() as db:
        purchase = db.get(CreditPurchase, purchase_id, with_for_update=True)
        if purchase is None:
            return
        purchase.status = "paid"
        add_credits(db, purchase.user_id, purchase.credits)
        receipt = f"You paid {dollars(purchase.amount)} for {purchase.credits} credits."
        tasks.queue_email(db, purchase.user.email, "Your receipt", receipt)
