// ADS7953s in manual mode, at their pins. They share CS, SCLK and SDI, and each has its own SDO.

const [SDO, SDI, SCLK, CS] = [0, 11, 12, 13];
const [ADCS, INPUTS] = [11, 16];

/** `sample(scan, channel)` gives a 12-bit result. Returns the times, in ns, at which input 0 was sampled. */
export function attachAdcs(chip, sample, absent) {
  const scansAt = [];
  let [converting, next] = [0, 0];
  let [replies, command, clocks] = [[], 0, 0];
  const isSelected = () => !chip.gpio[CS].outputValue;

  const present = () =>
    replies.forEach((reply, adc) => {
      const driven = isSelected() && clocks < 16 && adc !== absent;
      chip.gpio[SDO + adc].setInputValue(driven && Boolean((reply >> (15 - clocks)) & 1));
    });

  chip.gpio[CS].addListener(() => {
    if (!chip.gpio[CS].outputEnable) return;
    if (isSelected()) {
      if (converting === 0) scansAt.push(chip.clock.nanos);
      const reply = (_, adc) => (converting << 12) | sample(scansAt.length, adc * INPUTS + converting);
      [replies, command, clocks] = [Array.from({ length: ADCS }, reply), 0, 0];
    } else if (replies.length) {
      if (clocks !== 16) throw new Error(`a frame had ${clocks} clocks`);
      if ((command & ~0x0780) !== 0x1800) throw new Error(`unexpected command ${command.toString(16)}`);
      [converting, next] = [next, (command >> 7) & 15];
    }
    present();
  });

  chip.gpio[SCLK].addListener(() => {
    if (!isSelected()) return;
    if (chip.gpio[SCLK].outputValue) {
      command = (command << 1) | chip.gpio[SDI].outputValue;
    } else {
      clocks++;
      present();
    }
  });
  return scansAt;
}
