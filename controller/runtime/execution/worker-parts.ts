import { Redactor } from '../../../wire/redaction';
import type { Stack } from '../../../wire/stack';
import type { Context } from '../context';
import type { ConfiguredSettings } from '../sidecars/settings';
import { Sidecars } from '../sidecars/sidecars';
import type { Queues } from '../state/queues';
import type { StartingState } from '../state/starting-state';
import type { Stores } from '../state/stores';
import type { Suite } from '../suite/suite';
import type { TestApi } from '../test-api/test-api';
import type { HoldEnder } from './hold-ender';
import type { Transcripts } from './transcripts';

/** What the steps of an execution work with. It lasts as long as the worker's stack. */
export interface WorkerParts {
  context: Context;
  stack: Stack;
  sidecars: Sidecars;
  stores: Stores;
  queues: Queues;
  startingState: StartingState;
  api: TestApi;
  holds: HoldEnder;
  transcripts: Transcripts;
  suite: Suite;
  settings: ConfiguredSettings;
  redactor: Redactor;
}
