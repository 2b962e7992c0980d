// An RP2040 in rp2040js, with the processor and both PIO blocks kept in step cycle by cycle.

import assert from "node:assert";
import { createRequire } from "node:module";

export const rp2040js = createRequire(new URL("../../build/firmware/emulator/", import.meta.url))("rp2040js");

const FLASH = 0x10000000;
const VECTORS = 0x100; // after the second-stage loader, which only sets up the flash chip
const ROM_LOOKUP = 0x40;
const ROM_RETURN = 0x44;

export class Board {
  cycles = 0;
  romCalls = [];

  constructor(image) {
    const chip = (this.chip = new rp2040js.Simulator().rp2040);
    chip.logger = { debug() {}, info() {}, warn() {}, error: (part, what) => assert.fail(`${part}: ${what}`) };
    chip.flash.set(image);
    // rp2040js has no boot ROM. In this one, every function that is looked up returns at once.
    chip.bootrom[0x18 / 4] = ROM_LOOKUP | 1;
    chip.bootrom[ROM_LOOKUP / 4] = 0x47702000 | ROM_RETURN | 1; // movs r0, #address; bx lr
    chip.bootrom[ROM_RETURN / 4] = 0x47704770; // bx lr
    chip.core.VTOR = FLASH + VECTORS;
    chip.core.SP = chip.readUint32(FLASH + VECTORS);
    chip.core.PC = chip.readUint32(FLASH + VECTORS + 4) & ~1;
    // Left alone, it would run PIO from a timer, heedless of dividers and delays.
    for (const pio of chip.pio) pio.run = () => {};
    this.machines = chip.pio.map((pio) => ({ pio, machine: pio.machines[0], due: 0 }));
  }

  /** `onCycle` is the outside world. */
  run(milliseconds, onCycle = () => {}) {
    const { core, clock } = this.chip;
    const end = clock.nanos + milliseconds * 1e6;
    while (clock.nanos < end) {
      if (core.PC === ROM_LOOKUP) this.romCalls.push(String.fromCharCode(core.registers[1] & 255, core.registers[1] >> 8));
      for (let cycles = this.halted || core.waiting ? 1 : core.executeInstruction(); cycles; cycles--) {
        onCycle(++this.cycles);
        this.stepMachines();
        clock.tick(1e9 / this.chip.clkSys);
      }
    }
  }

  stepMachines() {
    for (const state of this.machines) {
      const { pio, machine } = state;
      if (!machine.enabled || this.cycles < state.due) continue;
      const before = machine.cycles;
      if (machine.waiting) machine.checkWait();
      else machine.step();
      pio.checkChangedPins();
      state.due = this.cycles + Math.max(1, machine.cycles - before) * machine.clockDivInt;
    }
  }
}
