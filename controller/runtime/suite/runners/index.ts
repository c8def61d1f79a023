import { jestRunner } from './jest';
import { mocha } from './mocha';
import { nodeTest } from './node-test';
import { playwright } from './playwright';
import { pytest } from './pytest';
import type { TestRunner } from './runner';
import { vitest } from './vitest';

export const TEST_RUNNERS: TestRunner[] = [nodeTest, jestRunner, vitest, mocha, playwright, pytest];
