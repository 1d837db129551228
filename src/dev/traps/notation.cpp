#include "dev/traps/notation.h"

#include <algorithm>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

namespace uir {
namespace {

// Words and parentheses. A list stays in one word with its key.
std::deque<std::string> tokens_of(std::string_view line) {
  std::deque<std::string> tokens;
  while (!line.empty()) {
    size_t length = std::clamp<size_t>(line.find_first_of(" ()["), 1, line.size());
    if (line[0] != ' ' && line.substr(length).starts_with('[')) length = line.find(']') + 1;
    if (line[0] != ' ') tokens.emplace_back(line.substr(0, length));
    line.remove_prefix(length);
  }
  return tokens;
}

std::string take(std::deque<std::string>& tokens) {
  std::string first = std::move(tokens.front());
  tokens.pop_front();
  return first;
}

// Neighbours differ, both signs occur, and f32 sums depend on their order.
std::string varied_data(int size, std::string_view dtype, int slot) {
  std::vector<std::string> elements;
  for (int i = 0; i < size; ++i) {
    const int number = (i * 37 + slot * 11 + 45) % 97 - 40;
    elements.push_back(dtype == "dtype=bool"  ? fmt::format("{}", number % 3 == 0)
                       : dtype == "dtype=f32" ? fmt::format("{:.3f}", number / 7.0)
                                              : std::to_string(number));
  }
  return fmt::format("data=[{}]", absl::StrJoin(elements, " "));
}

}  // namespace

void Notation::add(std::string_view line) {
  if (line.starts_with("verbatim ")) {
    text_.append(line.substr(line.find(' ') + 1)).append("\n");
    return;
  }
  std::deque<std::string> tokens = tokens_of(line);
  if (tokens.front() == "repeat") {
    for (int left = std::stoi(tokens[1]); left > 0; --left) add(line.substr(line.find(':') + 2));
    return;
  }
  std::string name;
  if (tokens.front().starts_with('%')) {
    name = take(tokens);
    take(tokens);  // the =
  }
  const std::string written = write(name, read(tokens));
  if (!name.empty()) bind(name, written);
}

Notation::Statement Notation::read(std::deque<std::string>& tokens) {
  Statement statement{take(tokens)};
  while (!tokens.empty()) {
    const std::string word = take(tokens);
    if (word == ")") break;
    if (word.find('=') != std::string::npos) {
      statement.attributes.push_back(word);
    } else {
      statement.operands.push_back(word == "(" ? write("", read(tokens)) : meaning_of(word));
    }
  }
  return statement;
}

std::string Notation::meaning_of(const std::string& word) {
  if (!word.starts_with('%')) return word;
  if (!meanings_.contains(word)) {
    const char* dtype = word[1] >= 'x' ? "f32" : word[1] >= 'p' ? "bool" : "i32";
    add(fmt::format("{} = param {} dtype={}", word, params_++, dtype));
  }
  return meanings_[word];
}

void Notation::complete(Statement& statement) {
  auto& [op, operands, attributes] = statement;
  const auto has = [&all = attributes](std::string_view key) {
    return std::ranges::any_of(all, [&](const std::string& one) { return one.starts_with(key); });
  };
  if (op == "at") {
    op = "shrink";
    attributes.emplace_back("shape=[]");
  }
  if (op == "buffer" && !has("slot=")) {
    attributes.push_back(fmt::format("slot={}", buffers_++));
    if (!has("data="))
      attributes.push_back(varied_data(std::stoi(operands[0]), attributes[0], buffers_));
  }
  if (dialect_ == Dialect::Classic) return;
  if (op == "param") {
    attributes.insert(attributes.end(), {"slot=" + operands[0], "addrspace=ALU"});
    operands[0] = "[]";
  }
  for (const std::string& attribute : attributes) {
    if (attribute.ends_with(']')) operands.push_back(attribute.substr(attribute.find('[')));
  }
  std::erase_if(attributes, [](const std::string& attribute) { return attribute.ends_with(']'); });
}

std::string Notation::write(const std::string& stem, Statement statement) {
  const std::string first_choice = stem.empty() ? "%" + statement.op : stem;
  std::string name = first_choice;
  for (int n = 2; !taken_.insert(name).second; ++n) name = fmt::format("{}_{}", first_choice, n);
  complete(statement);
  text_ += name + " = " + statement.op;
  for (const Words& words : {statement.operands, statement.attributes}) {
    for (const std::string& word : words) text_ += " " + word;
  }
  text_ += '\n';
  return name;
}

}  // namespace uir
