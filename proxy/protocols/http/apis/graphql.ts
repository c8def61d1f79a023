// GraphQL over HTTP: `query Stock`, `mutation Place`.
import type { OperationDefinitionNode } from 'graphql/language/ast';
import { Kind } from 'graphql/language/kinds';
import { graphql } from '../../libraries';
import { type ApiNamer, joinNames, objectsIn } from './api';

const MOST_REMEMBERED = 256;
const MAY_BE_GRAPHQL = /"(query|persistedQuery)"/;

interface GraphqlOperation {
  /** `operation` stands for a persisted one, whose text the server alone has. */
  type: 'query' | 'mutation' | 'subscription' | 'operation';
  name: string;
}

/** An app sends the same few documents again and again. */
const documents = new Map<string, OperationDefinitionNode[]>();

export const nameGraphql: ApiNamer = (request) => {
  const operations = parametersOf(request).map(operationOf);
  if (operations.length === 0 || !operations.every((operation) => operation !== null)) return null;
  const has = (type: GraphqlOperation['type']): boolean =>
    operations.some((it) => it.type === type);
  const type = (['mutation', 'operation', 'subscription'] as const).find(has) ?? 'query';
  return {
    name: `${type} ${joinNames(operations.map(({ name }) => name))}`,
    write: type === 'operation' ? undefined : type === 'mutation',
    reportsFailure,
  };
};

function parametersOf({ header, query, body }: Parameters<ApiNamer>[0]): Record<string, unknown>[] {
  if (MAY_BE_GRAPHQL.test(body) && /^\s*[{[]\s*["{]/.test(body)) return objectsIn(body);
  if (/^application\/graphql(;|$)/.test(header('content-type') ?? '')) return [{ query: body }];
  if (!/query=|persistedQuery/.test(query)) return [];
  const parameters = Object.fromEntries(new URLSearchParams(query));
  return [{ ...parameters, extensions: objectsIn(parameters.extensions ?? '')[0] }];
}

function operationOf(parameters: Record<string, unknown>): GraphqlOperation | null {
  const { query, operationName, extensions } = parameters;
  if (typeof query !== 'string') {
    const persisted = Object.hasOwn(Object(extensions) as object, 'persistedQuery');
    return persisted && typeof operationName === 'string'
      ? { type: 'operation', name: operationName }
      : null;
  }
  const chosen = definitionsIn(query).find(
    ({ name }) => !operationName || name?.value === operationName,
  );
  if (!chosen) return null;
  const fields = chosen.selectionSet.selections.flatMap((selection) =>
    selection.kind === Kind.FIELD ? selection.name.value : [],
  );
  return { type: chosen.operation, name: chosen.name?.value ?? (joinNames(fields) || 'unnamed') };
}

function definitionsIn(document: string): OperationDefinitionNode[] {
  let definitions = documents.get(document);
  if (definitions) return definitions;
  try {
    definitions = graphql()
      .parse(document, { noLocation: true })
      .definitions.filter((definition) => definition.kind === Kind.OPERATION_DEFINITION);
  } catch {
    // Many an API has a `query` that is no GraphQL.
    definitions = [];
  }
  if (documents.size >= MOST_REMEMBERED) documents.clear();
  documents.set(document, definitions);
  return definitions;
}

/** Errors beside some data are a partial result, of which the work may well have been done. */
function reportsFailure(body: string): boolean {
  const results = body.includes('"errors"') ? objectsIn(body) : [];
  const failed = ({ errors, data }: Record<string, unknown>): boolean =>
    Array.isArray(errors) &&
    errors.length > 0 &&
    Object.values(data ?? {}).every((field) => field === null);
  return results.length > 0 && results.every(failed);
}
