// node run.mjs IMAGE.bin SAMPLES.u16 SCENE: play one scene to the firmware, and print what came of it as JSON.
// SAMPLES holds scans of 176 unsigned 12-bit results, which the ADCs give over and over.

import { readFileSync } from "node:fs";
import { attachAdcs } from "./ads7953.mjs";
import { Board } from "./board.mjs";
import { SpiController, UsbHost } from "./pi.mjs";

const CHANNELS = 176;
const [image, samplesPath, scene] = process.argv.slice(2);
const samples = new Uint16Array(new Uint8Array(readFileSync(samplesPath)).buffer);
const board = new Board(readFileSync(image));
const { chip } = board;

let bites = 0;
const watchdog = chip.peripherals[0x40058];
watchdog.onWatchdogTrigger = () => {
  bites++;
  watchdog.alarm.enable = false; // rp2040js resets nothing, and would bite again for ever
};
const sample = (scan, channel) => samples[(scan * CHANNELS + channel) % samples.length];
const scansAt = attachAdcs(chip, sample, scene === "absent_adc" ? 4 : undefined);

function overSpi(hz, milliseconds) {
  const pi = new SpiController(chip, hz, 1000);
  board.run(milliseconds, pi.tick);
  return pi;
}

function overUsb(milliseconds) {
  const host = new UsbHost(chip);
  board.run(milliseconds);
  return host;
}

const scenes = {
  spi: () => overSpi(8e6, 60),
  slowest_spi: () => overSpi(5e6, 25),
  fastest_spi: () => overSpi(10e6, 25),
  absent_adc: () => overSpi(8e6, 20),
  usb: () => overUsb(70),
  stray_clock() {
    const pi = overSpi(8e6, 15);
    pi.strayClocks = 3;
    board.run(25, pi.tick);
    return pi;
  },
  late_reader() {
    board.run(540);
    return overSpi(8e6, 290);
  },
  usb_then_spi() {
    overUsb(25).close();
    return overSpi(8e6, 25);
  },
  bootloader() {
    const host = overUsb(15);
    host.setBaud(1200);
    board.run(30);
    return host;
  },
  hang() {
    const pi = overSpi(8e6, 10);
    board.halted = true;
    board.run(25, pi.tick);
    return pi;
  },
};

const received = Buffer.from(scenes[scene]().received).toString("base64");
console.log(JSON.stringify({ received, scansAt, bites, romCalls: board.romCalls }));
