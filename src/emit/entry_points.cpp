#include "emit/entry_points.h"

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir::emit {
namespace {

// `declarators` follow each buffer's `*`.
std::string signature(const Context& context, bool with_scratch,
                      const std::vector<std::string>& declarators) {
  std::vector<std::string> parameters;
  if (with_scratch) parameters.emplace_back("void *uir_memory");
  for (size_t i = 0; i < declarators.size(); ++i) {
    parameters.push_back(fmt::format(
        "{} *{}", c_type(context.graph[context.program.buffers[i]].dtype), declarators[i]));
  }
  return fmt::format("void {}{}({})", context.options.name, with_scratch ? "_with_scratch" : "",
                     parameters.empty() ? "void" : comma_separated(parameters));
}

Code arena_definition(const StoragePlan& storage) {
  Code code;
  if (storage.arena_sizes.empty()) return code;
  std::string fields;
  for (const auto& [dtype, size] : storage.arena_sizes) {
    fields += fmt::format(" {} {}s[{}];", c_type(dtype), spelling(dtype), size);
  }
  code.add(fmt::format(
      "\nstruct uir_arenas {{{} }};\nstatic _Alignas(64) struct uir_arenas uir_static;", fields));
  return code;
}

constexpr std::string_view kHeader = R"(// Made by uir from {path}.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

// The buffers must not overlap. In order, they are:
{buffers}{plain};

// The same, but reentrant: it works in the caller's scratch instead of static memory. That takes
// {name}_scratch_bytes() bytes, with any contents, aligned to 4 bytes or, to be fastest, to 64.
{with_scratch};
size_t {name}_scratch_bytes(void);

#ifdef __cplusplus
}}
#endif
)";

}  // namespace

Code entry_points(const Context& context, const std::vector<std::string>& buffer_names,
                  Scope& kernel) {
  const bool reentrant = context.options.reentrant;
  const bool has_arenas = !context.storage.arena_sizes.empty();
  Code body;
  if (has_arenas) {
    body.add(fmt::format("struct uir_arenas *{} = {};", kScratch,
                         reentrant ? "uir_memory" : "&uir_static"));
  } else if (reentrant) {
    body.add("(void)uir_memory;");
  }
  std::vector<std::string> declarators;
  for (size_t i = 0; i < buffer_names.size(); ++i) {
    declarators.push_back("restrict " + buffer_names[i]);
    if (!kernel.is_used(context.program.buffers[i]))
      body.add(fmt::format("(void){};", buffer_names[i]));
  }
  body.add(kernel.close());

  Code code = arena_definition(context.storage);
  code.add("");
  code.add_block(signature(context, reentrant, declarators), body);
  if (!reentrant) return code;

  const std::string& name = context.options.name;
  std::vector<std::string> arguments = buffer_names;
  arguments.insert(arguments.begin(), has_arenas ? "&uir_static" : "NULL");
  code.add(fmt::format("\nsize_t {}_scratch_bytes(void) {{ return {}; }}\n", name,
                       has_arenas ? "sizeof(struct uir_arenas)" : "0"));
  code.add(fmt::format("{} {{\n  {}_with_scratch({});\n}}", signature(context, false, declarators),
                       name, comma_separated(arguments)));
  return code;
}

// The parameters have no names here, since a buffer's may be a keyword of C++ or a caller's macro.
std::string header(const Context& context, const std::vector<std::string>& buffer_names) {
  std::string buffers;
  for (size_t i = 0; i < buffer_names.size(); ++i) {
    const Node& buffer = context.graph[context.program.buffers[i]];
    buffers += fmt::format("//   {}: {}\n", buffer_names[i], type_text(buffer.dtype, buffer.shape));
  }
  const std::vector<std::string> unnamed(buffer_names.size());
  return fmt::format(kHeader, fmt::arg("path", c_string(context.program.header.path)),
                     fmt::arg("buffers", buffers), fmt::arg("name", context.options.name),
                     fmt::arg("plain", signature(context, false, unnamed)),
                     fmt::arg("with_scratch", signature(context, true, unnamed)));
}

}  // namespace uir::emit
