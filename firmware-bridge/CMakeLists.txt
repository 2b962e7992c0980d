cmake_minimum_required(VERSION 3.18)
set(PICO_BOARD pico)
set(PICO_NO_PICOTOOL 1) # the SDK would clone it; the Makefile writes the UF2
include(${PICO_SDK_PATH}/pico_sdk_init.cmake)
project(bridge LANGUAGES C CXX ASM)
pico_sdk_init()

file(GLOB sources CONFIGURE_DEPENDS board/*.c logic/*.c)
add_executable(bridge ${sources})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Werror")
set_source_files_properties(board/main.c PROPERTIES COMPILE_DEFINITIONS FIRMWARE_VERSION="${FIRMWARE_VERSION}")
target_include_directories(bridge PRIVATE board logic ../native)
pico_generate_pio_header(bridge ${CMAKE_CURRENT_LIST_DIR}/board/adcs.pio)
pico_generate_pio_header(bridge ${CMAKE_CURRENT_LIST_DIR}/board/spi_link.pio)
target_link_libraries(bridge pico_runtime hardware_dma hardware_pio hardware_watchdog tinyusb_device)

# 12 MHz * 128 / 6 / 2. It divides into frames exactly, where the usual 125 MHz does not.
target_compile_definitions(bridge PRIVATE
    SYS_CLK_HZ=128000000 PLL_SYS_VCO_FREQ_HZ=1536000000 PLL_SYS_POSTDIV1=6 PLL_SYS_POSTDIV2=2)

# Borrow no routines from the boot ROM, which rp2040js lacks. The image that is tested is then the one that is shipped.
pico_set_float_implementation(bridge compiler)
pico_set_double_implementation(bridge compiler)
set_target_properties(bridge PROPERTIES
    PICO_TARGET_BIT_OPS_IMPL pico_bit_ops_compiler PICO_TARGET_MEM_OPS_IMPL pico_mem_ops_compiler)
target_compile_definitions(bridge PRIVATE PICO_NO_BI_PROGRAM_BUILD_DATE=1) # equal sources give equal images

pico_add_bin_output(bridge)
