/** A request as far as naming it goes, in any version of HTTP. */
export interface ApiRequest {
  /** The first value of a field, whose name is given in lower case. */
  header(name: string): string | undefined;
  query: string;
  /** Empty unless all of it was seen. */
  body: string;
}

/** What an API calls a request, where its method and path say too little. */
export interface ApiCall {
  name: string;
  /** Absent where the API does not say, so that the method decides. */
  write?: boolean;
  /** Whether a reply's body reports a failure, whatever its status. */
  reportsFailure?: (body: string) => boolean;
}

/** Null for a request that is not of its kind of API. */
export type ApiNamer = (request: ApiRequest) => ApiCall | null;

type JsonObject = Record<string, unknown>;

/** The object in a body, or each of a batch of them. Empty for anything else. */
export function objectsIn(body: string): JsonObject[] {
  try {
    const items: unknown[] = [JSON.parse(body)].flat();
    const isObject = (item: unknown): item is JsonObject => typeof item === 'object' && !!item;
    return items.every(isObject) ? items : [];
  } catch {
    return [];
  }
}

/** A batch is named for each different thing in it. */
export const joinNames = (names: string[]): string => [...new Set(names)].join('+');
