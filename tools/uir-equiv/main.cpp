#include "driver/cli/tool.h"
#include "driver/passes.h"
#include "jobs.h"

using namespace uir;

int main(int argc, char** argv) {
  cli::Tool tool({
      .name = "uir-equiv",
      .summary = "compare two programs, or prove rewrite rules",
      .example =
          "uir-simplify examples/index_math.uir | uir-equiv --prove examples/index_math.uir -\n"
          "uir-equiv --rules my.rules",
      .details = "Compares %out and the final buffers of A and B on edge and random inputs, "
                 "skipping those on which A has a runtime error. With --rules, proves the rules "
                 "of each FILE, or else the built-in ones. Exits 0 if all is well, 1 with an input "
                 "that shows a difference, and 3 if the question could not be decided.",
      .operands = "A B | --rules [FILE...]",
      .max_operands = SIZE_MAX,
  });
  EquivOptions options;
  bool rules = false;
  tool.flag("prove", options.prove, "use Z3 to cover every input; for programs without loops");
  tool.option("tolerance", "T", options.compare.tolerance,
              "let f32 results differ by T, or by that fraction of a result above 1");
  tool.flag("fast-math", options.fast_math, "the tolerance for --fast-math: 0.001, unless given");
  tool.option("trials", "N", options.compare.trials, "try at most N inputs");
  tool.option("seed", "N", options.compare.seed, "choose other random inputs");
  tool.option("save-inputs", "PREFIX", options.save_prefix,
              "write the buffers that show a difference to PREFIXSLOT.npy");
  tool.flag("only-out", options.only_out, "compare nothing but %out");
  tool.option("pass", pass_choices() + "|emit-c|emit-cuda", options.pass,
              "B is this pass's output for A: check its job and the asserts too");
  tool.option("name", "NAME", options.kernel_name, "for --pass=emit-c: the name of the function");
  tool.flag("rules", rules, "prove rewrite rules");
  tool.option("only", "NAMES", options.only, "prove only these rules");
  tool.option("effort", "X", options.effort, "let the solver work X times as long");

  return tool.run(argc, argv, [&] {
    if (rules) return prove_rules(tool, options);
    if (tool.operands().size() != 2) throw UsageError("give two programs, or --rules");
    return options.pass.empty() ? compare_programs(tool, options) : verify_pass(tool, options);
  });
}
