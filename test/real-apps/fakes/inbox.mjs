import { setTimeout as sleep } from 'node:timers/promises';

/** Waits up to ten seconds for the mail fake at `url` to hold a message for `address`. */
export async function firstMail(url, address) {
  for (let attempt = 0; attempt < 40; attempt++) {
    const [mail] = await (await fetch(`${url}/inbox?to=${address}`)).json();
    if (mail) return mail;
    await sleep(250);
  }
  throw new Error(`No mail reached ${address}.`);
}
