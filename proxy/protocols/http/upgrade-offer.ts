// Java's clients offer to switch protocol with ordinary requests. A server that took the offer would
// hide that request's reply and every later call, so the offer is left out, as RFC 9110 §7.6.1 has
// any proxy do. The client carries on in HTTP/1.1, as it does with the many servers that decline.

const OFFER = /\nupgrade:[ \t]*(h2c|TLS\/1\.\d)([ \t]*,[ \t]*(TLS|HTTP)\/1\.\d)*[ \t]*\r?\n/i;
const OFFER_FIELDS = /(?<=\n)(upgrade|http2-settings):[^\n]*\n/gi;
const CONNECTION_FIELDS = /(?<=\n)(connection:[ \t]*)([^\r\n]*)(\r?\n)/gi;

/** Null when the head makes no such offer. A WebSocket's upgrade is no offer: it is the point. */
export function withoutUpgradeOffer(head: Buffer): Buffer | null {
  const text = head.toString('latin1');
  if (!OFFER.test(text)) return null;
  const rest = text
    .replace(OFFER_FIELDS, '')
    .replace(CONNECTION_FIELDS, (_, name: string, value: string, end: string) => {
      const kept = value.split(',').filter((it) => !/^(upgrade|http2-settings)$/i.test(it.trim()));
      return kept.length > 0 ? name + kept.join(',').trim() + end : '';
    });
  return Buffer.from(rest, 'latin1');
}
