import os
import uuid

from sqlalchemy import ForeignKey, String, Text, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship, sessionmaker

engine = create_engine(
    os.environ["DATABASE_URL"],
    isolation_level="READ COMMITTED",
    pool_pre_ping=True,
    connect_args={"connect_timeout": 3, "read_timeout": 5, "write_timeout": 5},
)
Session = sessionmaker(engine, expire_on_commit=False)


class Base(DeclarativeBase):
    type_annotation_map = {str: String(255)}

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: str(uuid.uuid4()))


class User(Base):
    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    credits: Mapped[int] = mapped_column(default=0)


class Token(Base):
    __tablename__ = "tokens"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    digest: Mapped[str] = mapped_column(unique=True)


class Subscription(Base):
    __tablename__ = "subscriptions"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    plan: Mapped[str]
    payment_method: Mapped[str]
    # incomplete, active, payment_failed or canceled
    status: Mapped[str] = mapped_column(default="incomplete")

    user: Mapped[User] = relationship()


class Invoice(Base):
    __tablename__ = "invoices"

    subscription_id: Mapped[str] = mapped_column(ForeignKey("subscriptions.id"))
    amount: Mapped[int]
    # open, paid, failed or refunded
    status: Mapped[str] = mapped_column(default="open")
    payment_intent_id: Mapped[str | None]

    subscription: Mapped[Subscription] = relationship()


class CreditPurchase(Base):
    __tablename__ = "credit_purchases"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    credits: Mapped[int]
    amount: Mapped[int]
    # pending, paid or failed
    status: Mapped[str] = mapped_column(default="pending")

    user: Mapped[User] = relationship()


class PromoRedemption(Base):
    """An account may redeem one promo code."""

    __tablename__ = "promo_redemptions"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), unique=True)
    code: Mapped[str]


class Email(Base):
    __tablename__ = "emails"

    recipient: Mapped[str]
    subject: Mapped[str]
    body: Mapped[str] = mapped_column(Text)
    sent: Mapped[bool] = mapped_column(default=False)
