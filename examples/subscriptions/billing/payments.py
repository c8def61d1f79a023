import os

import stripe

stripe.enable_telemetry = False
stripe.ca_bundle_path = os.environ.get("STRIPE_CA_BUNDLE", stripe.ca_bundle_path)


def stripe_client(retries):
    return stripe.StripeClient(
        os.environ["STRIPE_API_KEY"],
        base_addresses={"api": os.environ["STRIPE_API_BASE"]},
        http_client=stripe.RequestsClient(timeout=3),
        max_network_retries=retries,
    ).v1


def dollars(cents):
    return f"${cents / 100:.2f}"
