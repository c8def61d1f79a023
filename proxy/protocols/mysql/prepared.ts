import { MOST_PARAMETERS, type SqlText } from '../sql/text';
import { showBytes, type ShownValue } from '../sql/values';
import type { Column } from './columns';
import { headerOf, LONGEST_PACKET, type Packet, PacketFields } from './packets';
import {
  type Binding,
  readBinding,
  readBulkValues,
  readParameterHead,
  readValues,
} from './parameters';

/** Where an Execute's flags are: after the command's byte and the statement's id. */
const FLAGS_AT = 5;
const PARAMETER_COUNT_AVAILABLE = 0x08;
const BULK_SENDS_TYPES = 0x80;

/** One use of a prepared statement. */
export interface BoundStatement {
  parameters(): ShownValue[];
  /** The server holds values for this use, which it must forget if the use never reaches it. */
  hasLongData: boolean;
  /** Notes that the server gets this use. Gives the bytes to send in place of its packet's start. */
  deliver(): Buffer | undefined;
}

/** A statement that the server has prepared, and what its client has since told it. */
export class PreparedStatement {
  /** A server may leave these out of a result when they have not changed. */
  columns: Column[] = [];
  parameterCount = 0;
  private binding?: Binding;
  /** The binding that the server has. It lags after a fault has kept an Execute from it. */
  private delivered?: Binding;
  private longData = new Map<number, ShownValue>();

  constructor(readonly text: SqlText) {}

  addLongData({ body }: Packet): void {
    const fields = new PacketFields(body, FLAGS_AT);
    const index = fields.int(2);
    if (!this.longData.has(index)) this.longData.set(index, showBytes(fields.rest()));
  }

  takeLongData(): Map<number, ShownValue> {
    const { longData } = this;
    this.longData = new Map();
    return longData;
  }

  execute(packet: Packet, queryAttributes: boolean): BoundStatement {
    const fields = new PacketFields(packet.body, FLAGS_AT);
    const flags = fields.int(1);
    // The iteration count, which is always 1.
    fields.bytes(4);
    const counted =
      queryAttributes && (this.parameterCount > 0 || flags & PARAMETER_COUNT_AVAILABLE);
    const count = counted ? fields.count() : this.parameterCount;
    const head = count > 0 ? readParameterHead(fields, count, queryAttributes) : undefined;
    const binding = (this.binding = head?.binding ?? this.binding);
    const longData = this.takeLongData();
    return {
      hasLongData: longData.size > 0,
      parameters: () => {
        if (!head || !binding) return [];
        // Query attributes follow the parameters.
        const types = binding.types.slice(0, Math.min(this.parameterCount, MOST_PARAMETERS));
        return readValues(fields, types, head.nulls, longData);
      },
      deliver: () => {
        const missed = head && !head.binding && this.delivered !== binding;
        this.delivered = binding;
        return missed && binding ? withBinding(packet, head.flagAt, binding) : undefined;
      },
    };
  }

  executeBulk({ body }: Packet): BoundStatement {
    const fields = new PacketFields(body, FLAGS_AT);
    const sendsTypes = fields.int(2) & BULK_SENDS_TYPES;
    if (sendsTypes) this.binding = readBinding(fields, this.parameterCount, false);
    return {
      hasLongData: false,
      parameters: () => readBulkValues(fields, this.binding?.types ?? [], MOST_PARAMETERS),
      deliver: () => {
        if (sendsTypes) this.delivered = this.binding;
        return undefined;
      },
    };
  }
}

/** The start of an Execute that sends no types, changed to send them. */
function withBinding(packet: Packet, flagAt: number, { bytes }: Binding): Buffer | undefined {
  const length = packet.length + bytes.length;
  if (length >= LONGEST_PACKET) return undefined;
  const [before, after] = [packet.body.subarray(0, flagAt), packet.body.subarray(flagAt + 1)];
  return Buffer.concat([headerOf(length, packet.sequence), before, Buffer.of(1), bytes, after]);
}
