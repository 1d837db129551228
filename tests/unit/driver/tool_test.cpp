// What only a faulty pass can bring about. The rest of the contract is in tests/cli/contract.bats.
#include "driver/cli/tool.h"

#include <filesystem>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ir/error.h"

namespace uir::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Runs `pass` as a tool on a small program, expects exit 70 and no output, and gives its stderr.
std::string complaint_about(const std::function<void(Program&)>& pass) {
  std::string name = "uir-faulty";
  std::string flag = "-o";
  std::string output = testing::TempDir() + "uir-faulty-output.uir";
  std::vector<char*> argv{name.data(), flag.data(), output.data()};
  Tool tool({.name = name});
  testing::internal::CaptureStderr();
  const int status = tool.run(static_cast<int>(argv.size()), argv.data(), [&] {
    Program program = tool.read_program(
        Input{.bytes = "%x = param 0 dtype=i32\n\n%out = add %x 1\n", .path = "user.uir"});
    pass(program);
    tool.write_program(std::move(program));
    return kOk;
  });
  EXPECT_EQ(status, kOurBug);
  EXPECT_FALSE(std::filesystem::remove(output));
  return testing::internal::GetCapturedStderr();
}

TEST(FaultyPass, AnInvalidResultNamesThePassAndTheSourceLine) {
  const auto add_a_float = [](Program& program) {
    Graph& graph = program.graph;
    graph.set_origin(graph[program.out].origin.derived("bad"));
    program.out = graph.apply(Op::Add, {program.out, graph.real(1)});
  };
  EXPECT_THAT(complaint_about(add_a_float),
              AllOf(HasSubstr("internal error: user.uir:3: uir-faulty made a program that is not"),
                    HasSubstr("=> %out = add"), Not(HasSubstr("invalid:"))));
}

TEST(FaultyPass, AnInternalErrorIsMarkedInTheListing) {
  const auto give_up = [](Program& program) {
    throw InternalError(program.graph[program.out].origin, "lost count");
  };
  EXPECT_THAT(complaint_about(give_up),
              AllOf(HasSubstr("internal error: user.uir:3: uir-faulty failed: lost count"),
                    HasSubstr("   %x = param"), HasSubstr("=> %out = add %x 1")));
}

TEST(FaultyPass, AnyOtherExceptionIsOurBugToo) {
  const auto overrun = [](Program& program) { program.out = program.asserts.at(0); };
  EXPECT_THAT(
      complaint_about(overrun),
      AllOf(HasSubstr("internal error: user.uir: uir-faulty failed"), Not(HasSubstr("invalid:"))));
}

}  // namespace
}  // namespace uir::cli
