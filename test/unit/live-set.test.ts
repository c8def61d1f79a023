import fc from 'fast-check';
import { LiveSet } from '../../proxy/recording/live-set';

test('a live set holds what a Set would, whatever the order of leaving', () => {
  const steps = fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 60 });
  const property = fc.property(steps, (choices) => {
    const set = new LiveSet();
    const present = [];
    choices.forEach((leaver, item) => {
      if (leaver === null || present.length === 0) present.push({ item, leave: set.add(item) });
      else present.splice(leaver % present.length, 1)[0].leave();
      expect(set.list().sort((a, b) => a - b)).toEqual(present.map((one) => one.item));
    });
  });
  fc.assert(property, { seed: 8 });
});
