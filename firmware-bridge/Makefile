RELEASE := 1.0.0
BUILD := $(abspath ../build/firmware)
PYTHON := ../.venv/bin/python
PICO_SDK_PATH ?= $(BUILD)/sdk/usr/src/pico-sdk

SOURCES := $(sort $(wildcard board/* logic/*)) ../native/block.h CMakeLists.txt
VERSION := $(RELEASE)+$(shell cat $(SOURCES) | sha256sum | cut -c -8)

$(BUILD)/solegate-bridge.uf2: $(SOURCES) Makefile | $(PICO_SDK_PATH)
	cmake -S . -B $(BUILD)/cmake --log-level=warning -DPICO_SDK_PATH=$(PICO_SDK_PATH) -DFIRMWARE_VERSION=$(VERSION)
	$(MAKE) -C $(BUILD)/cmake --silent --jobs=$$(nproc)
	$(PYTHON) -m solegate.mat.bridge.uf2 $(BUILD)/cmake/bridge.bin $@

$(BUILD)/sdk/usr/src/pico-sdk:
	./fetch-sdk $(BUILD)/sdk

.PHONY: emulator
emulator: $(BUILD)/emulator/node_modules/rp2040js

$(BUILD)/emulator/node_modules/rp2040js:
	npm install --prefix $(BUILD)/emulator --no-audit --no-fund --no-package-lock --ignore-scripts rp2040js@1.4.3
