/* For cortex_m.c. Nothing copies .data to RAM, so there may be none. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 128K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } >flash
  .rodata : { *(.rodata*) } >flash
  .data : { *(.data*) } >ram
  .bss : { zeros_start = .; *(.bss*) zeros_end = .; } >ram
  /DISCARD/ : { *(.ARM.exidx*) }
}
stack_top = ORIGIN(ram) + LENGTH(ram);
ASSERT(SIZEOF(.data) == 0, "there is initialized data that is not read-only")
