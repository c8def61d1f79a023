import { FieldReader, type PostgresMessage } from './messages';
import { Query } from './query';

/** SQL can drop statements and portals unseen, so the longest unused are forgotten past this. */
const MOST_NAMES = 2000;

export interface Portal {
  query: Query;
  /** Null is SQL's NULL. */
  parameters: (Buffer | null)[];
  parameterFormats?: number[];
  resultFormats?: number[];
  size: number;
}

/** The statements and portals of the extended protocol, by name. */
export class Prepared {
  private readonly statements = new Map<string, Query>();
  private readonly portals = new Map<string, Portal>();

  parse({ body }: PostgresMessage): void {
    const fields = new FieldReader(body);
    const [name, sql] = [fields.string(), fields.string()];
    const types = fields.list(() => fields.int(4));
    remember(this.statements, name, new Query(sql, types));
  }

  bind({ body, size }: PostgresMessage): void {
    const fields = new FieldReader(body);
    const portal = fields.string();
    const statement = fields.string();
    // SQL's own PREPARE makes statements that can be bound too.
    const query = this.statements.get(statement) ?? new Query(`EXECUTE ${statement}`);
    remember(this.statements, statement, query);
    const parameterFormats = fields.list(() => fields.int(2));
    const parameters = fields.list(() => fields.value());
    const resultFormats = fields.list(() => fields.int(2));
    remember(this.portals, portal, { query, parameters, parameterFormats, resultFormats, size });
  }

  /** The query that a Describe asks about. */
  described({ body }: PostgresMessage): Query | undefined {
    const name = new FieldReader(body.subarray(1)).string();
    return body.toString('latin1', 0, 1) === 'S'
      ? this.statements.get(name)
      : this.portals.get(name)?.query;
  }

  /** Gives a portal only once: executing it again just fetches more of the same reply. */
  execute({ body }: PostgresMessage): Portal | undefined {
    const name = new FieldReader(body).string();
    const portal = this.portals.get(name);
    this.portals.delete(name);
    return portal;
  }
}

function remember<Item>(names: Map<string, Item>, name: string, item: Item): void {
  names.delete(name);
  names.set(name, item);
  if (names.size > MOST_NAMES) names.delete(names.keys().next().value ?? '');
}
