#include "driver/pipeline.h"
#include "session.h"

int main(int argc, char** argv) {
  using namespace uir;
  cli::Tool tool({
      .name = "uir-run",
      .summary = "execute a program and check its asserts",
      .example = "uir-run --print --show %sum f.uir\n"
                 "uir-run --native --steps=100 --load 0=w.npy --save 0=w.npy f.uir",
      .details = "Exits 0 if every assert holds, 1 at the first that fails, and 2 for an invalid "
                 "program or a runtime error. With --native --target=cuda, it exits 69 if there is "
                 "no GPU or no nvcc. For --load and --save, NAME is a buffer's slot, or "
                 "its name as an input or output. FILE holds raw little-endian "
                 "elements, or a NumPy array if its name ends in .npy.\nThe options after --native "
                 "are those of `mlc.sh render`, and apply only with it.",
  });
  SessionOptions options;
  tool.input_file("load", "NAME=FILE", options.loads, "give a buffer its initial contents",
                  "buffer");
  tool.flag("random", options.random, "fill the buffers that have no data with small numbers");
  tool.output_file("save", "NAME=FILE", options.saves, "write a buffer's final contents", "buffer");
  tool.flag("print", options.print, "print the final buffers");
  tool.option("show", "NAME", options.shows, "print a value; in a loop, once for each trip");
  tool.option("max-elements", "N", options.max_elements,
              "abridge what has more elements or trips than this (default 1000; 0 for no limit)");
  tool.option("steps", "N", options.steps, "run the kernel N times on its own buffers");
  tool.flag("time", options.time, "report the kernel's time, GFLOP/s and GB/s");
  tool.flag("profile", options.compiling.render.emit.profiles,
            "with --native, report that of each kernel too");
  tool.flag("native", options.native, "compile the program with $CC, or nvcc, and run that");
  add_pipeline_options(tool, options.compiling);
  return tool.run(argc, argv, [&] {
    options.time |= options.compiling.render.emit.profiles;
    if (options.native) options.compiling.read_files();
    return run_session(tool.read_program(), options, tool);
  });
}
