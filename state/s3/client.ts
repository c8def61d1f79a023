import { Agent, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { sign } from 'aws4';
import { XMLParser } from 'fast-xml-parser';
import type { Address } from '../../wire/store-site';
import type { Credentials } from '../credentials';
import { CONNECT_LIMIT_MS } from '../store';

export interface ListedObject {
  /** `bucket/key`. */
  path: string;
  size: number;
  /** Changes whenever the object is written. */
  version: string;
}

export interface ObjectContent {
  body: Buffer;
  headers: IncomingHttpHeaders;
}

const xml = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  isArray: (name) => name === 'Bucket' || name === 'Contents',
});

/** The headers that are stored with an object. */
const STORED_HEADER =
  /^(content-(type|encoding|language|disposition)|cache-control|expires|x-amz-meta-.*)$/;

const urlOf = (path: string): string => `/${path.split('/').map(encodeURIComponent).join('/')}`;

/** The few calls of S3's API that reading and restoring need. With no user, they are not signed. */
export class S3Client {
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 4 });

  constructor(
    private readonly address: Address,
    private readonly login: Credentials = {},
    private readonly region = 'us-east-1',
  ) {}

  /** Even a refusal is in S3's own words. */
  async speaksS3(): Promise<boolean> {
    const { body, headers } = await this.send('GET', '/');
    return 'x-amz-request-id' in headers || body.includes('<ListAllMyBucketsResult');
  }

  async buckets(): Promise<string[]> {
    const { Buckets } = xml.parse((await this.ask('GET', '/')).body).ListAllMyBucketsResult;
    return (Buckets?.Bucket ?? []).map(({ Name }: { Name: string }) => Name);
  }

  /** A page at a time. */
  async *objects(bucket: string): AsyncIterable<ListedObject[]> {
    for (let query = ''; ;) {
      const { body } = await this.ask('GET', `${urlOf(bucket)}?list-type=2${query}`);
      const {
        Contents = [],
        IsTruncated,
        NextContinuationToken,
      } = xml.parse(body).ListBucketResult;
      yield Contents.map(({ Key, Size, ETag, LastModified }: Record<string, string>) => ({
        path: `${bucket}/${Key}`,
        size: Number(Size),
        version: `${ETag} ${LastModified}`,
      }));
      if (IsTruncated !== 'true') return;
      query = `&continuation-token=${encodeURIComponent(NextContinuationToken)}`;
    }
  }

  /** Undefined if it has gone. */
  async get(path: string): Promise<ObjectContent | undefined> {
    const { status, body, headers } = await this.ask('GET', urlOf(path));
    const stored = Object.entries(headers).filter(([name]) => STORED_HEADER.test(name));
    return status === 404 ? undefined : { body, headers: Object.fromEntries(stored) };
  }

  /** An object, or with no key a bucket. */
  async put(path: string, content?: ObjectContent): Promise<void> {
    await this.ask('PUT', urlOf(path), content);
  }

  async delete(path: string): Promise<void> {
    await this.ask('DELETE', urlOf(path));
  }

  close(): void {
    this.agent.destroy();
  }

  private async ask(
    method: string,
    path: string,
    content?: ObjectContent,
  ): ReturnType<S3Client['send']> {
    const reply = await this.send(method, path, content);
    const isAbsent = reply.status === 404 && reply.body.includes('NoSuchKey');
    if (reply.status < 300 || isAbsent) return reply;
    throw new Error(xml.parse(reply.body).Error?.Message ?? `it answered with ${reply.status}`);
  }

  private async send(
    method: string,
    path: string,
    content?: ObjectContent,
  ): Promise<ObjectContent & { status: number }> {
    const { user: accessKeyId, password: secretAccessKey } = this.login;
    const { body, headers = {} } = content ?? {};
    const plain = {
      ...this.address,
      method,
      path,
      body,
      headers: { ...headers },
      service: 's3',
      region: this.region,
    };
    const options = accessKeyId ? sign(plain, { accessKeyId, secretAccessKey }) : plain;
    const signal = AbortSignal.timeout(CONNECT_LIMIT_MS);
    const sent = request({ ...options, ...this.address, agent: this.agent, signal }).end(body);
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    return { status: reply.statusCode ?? 0, headers: reply.headers, body: await buffer(reply) };
  }
}
