// The Pi's side of the two links.

import { rp2040js } from "./board.mjs";

const [SCLK, MISO, READY] = [18, 19, 20];
// What rp2040js leaves out between the Pi's clock and its sample: two cycles of synchroniser, and 30 ns of pads and wire.
const ROUND_TRIP_CYCLES = 6;
const PAUSE_CYCLES = 1280; // 10 us between reads

/** Reads in mode 3 while the ready pin is high. Call `tick` on every cycle. */
export class SpiController {
  received = [];
  strayClocks = 0;
  #history = 0;
  #steps = this.#reads();

  constructor(chip, hz, readBytes) {
    Object.assign(this, { chip, hz, readBytes });
    chip.gpio[SCLK].setInputValue(true);
    this.wakeAt = 0;
  }

  tick = (cycle) => {
    this.#history = (this.#history << 1) | this.chip.gpio[MISO].outputValue;
    if (cycle >= this.wakeAt) this.wakeAt = Math.max(this.wakeAt, cycle - 1) + this.#steps.next().value;
  };

  *#reads() {
    for (;;) {
      yield PAUSE_CYCLES;
      if (!this.chip.gpio[READY].outputValue) continue;
      for (let count = 0; count < this.readBytes; count++) this.received.push(yield* this.#clock(8));
      if (this.strayClocks) yield* this.#clock(this.strayClocks);
      this.strayClocks = 0;
    }
  }

  *#clock(bits) {
    const half = this.chip.clkSys / this.hz / 2;
    let value = 0;
    while (bits--) {
      this.chip.gpio[SCLK].setInputValue(false);
      yield half;
      value = (value << 1) | ((this.#history >> ROUND_TRIP_CYCLES) & 1);
      this.chip.gpio[SCLK].setInputValue(true);
      yield half;
    }
    return value;
  }
}

const IN_ENDPOINT = 2;
const IN_CONTROL = 0x80 + 8 * IN_ENDPOINT;
const [LENGTH, AVAILABLE, FULL] = [0x3ff, 0x400, 0x8000];
const PACKET_NS = 1e6 / 15; // a full-speed frame holds 19 packets at best

/** Enumerates the bridge and opens its port. */
export class UsbHost {
  received = [];

  constructor(chip) {
    this.usb = chip.usbCtrl;
    this.port = new rp2040js.USBCDC(chip.usbCtrl);
    // rp2040js empties an endpoint's two buffers at once, and the second first. So the stream's endpoint is ours.
    const alarm = chip.clock.createAlarm(() => this.#takePackets(chip));
    const update = this.usb.DPRAMUpdated.bind(this.usb);
    this.usb.DPRAMUpdated = (offset, value) => {
      if (offset !== IN_CONTROL) update(offset, value);
      else if (value & AVAILABLE) alarm.schedule(PACKET_NS * ((value >> 16) & AVAILABLE ? 2 : 1));
    };
  }

  #takePackets(chip) {
    for (const half of [0, 1]) {
      const control = chip.usbDPRAMView.getUint16(IN_CONTROL + 2 * half, true);
      if (!(control & AVAILABLE)) continue;
      const start = this.usb.getEndpointBufferOffset(IN_ENDPOINT, false) + 64 * half;
      this.received.push(...chip.usbDPRAM.subarray(start, start + (control & LENGTH)));
      chip.usbDPRAMView.setUint16(IN_CONTROL + 2 * half, control & ~(AVAILABLE | FULL), true);
    }
    this.usb.indicateBufferReady(IN_ENDPOINT, false);
  }

  close() {
    this.port.cdcSetControlLineState(0);
  }

  setBaud(baud) {
    const coding = new Uint8Array([baud & 255, (baud >> 8) & 255, baud >> 16, 0, 0, 0, 8]);
    this.usb.onEndpointRead = (endpoint) => endpoint === 0 && this.usb.endpointReadDone(0, coding);
    this.usb.sendSetupPacket(new Uint8Array([0x21, 0x20, 0, 0, 0, 0, coding.length, 0])); // SET_LINE_CODING
  }
}
