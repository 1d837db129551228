// What a test asks of a compiler. The course says so in the test's opening comment:
//
//   # expect: pass           # simplify: max_ops=3           # render
//                                                            # max_bytes: 30000
//
//   # cuda         # cuda copy: 256         # cuda: invalid         # cuda speed: 0.5
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace uir {

enum class TestKind : uint8_t { Run, Simplify, Render, RenderCuda };
inline constexpr std::array kTestKinds{TestKind::Run, TestKind::Simplify, TestKind::Render,
                                       TestKind::RenderCuda};

// The compiler's command for it.
std::string_view spelling(TestKind kind);
std::optional<TestKind> parse_test_kind(std::string_view word);

struct Directives {
  std::optional<TestKind> kind;
  std::optional<size_t> max_ops;
  std::optional<size_t> max_bytes;
  std::optional<size_t> max_copied;
  bool demands_refusal = false;  // of a valid program that is not in kernel form
  bool is_about_speed = false;
};

Directives read_directives(std::string_view bytes);

}  // namespace uir
