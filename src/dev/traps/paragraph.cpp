#include "dev/traps/paragraph.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_split.h>

namespace uir {
namespace {

using Words = Paragraph::Words;

constexpr std::array kFiles{
#include "embedded/week1.traps"
    ,
#include "embedded/week2.traps"
    ,
#include "embedded/week3.traps"
    ,
#include "embedded/week4.traps"
    ,
#include "embedded/week5.traps"
    ,
#include "embedded/week6.traps"
    ,
#include "embedded/week7.traps"
    ,
#include "embedded/week8.traps"
    ,
#include "embedded/week9.traps"
    ,
#include "embedded/week10.traps"
};

Words split(const std::string& text, const char* separator) {
  return absl::StrSplit(text, separator, absl::SkipEmpty());
}

Words alternatives_of(const std::string& text) {
  const Words parts = absl::StrSplit(text, absl::ByAnyChar("{}"));
  Words copies(parts.size() == 1 ? 1 : split(parts[1], "|").size());
  for (size_t i = 0; i < parts.size(); ++i) {
    const Words choices = i % 2 == 0 ? Words(copies.size(), parts[i]) : split(parts[i], "|");
    for (size_t k = 0; k < copies.size(); ++k) copies[k] += choices.at(k);
  }
  return copies;
}

// What follows a line's first word, before and after the colon.
std::pair<Words, std::string> halves_of(const std::string& line) {
  const size_t start = line.find(' ');
  const size_t colon = line.find(": ");
  return {split(line.substr(start, colon - start), " "), line.substr(colon + 2)};
}

Paragraph read(const std::string& text, int week) {
  const Words lines = split(text, "\n");
  const auto [uses, anchor] = halves_of(lines.at(0));
  const bool has_page = anchor.find('#') != std::string::npos;
  Paragraph paragraph{week, uses, (has_page ? "docs/" : "docs/language.md#") + anchor,
                      lines.at(1).substr(2)};
  const bool has_rows = lines.at(2).starts_with("try ");
  if (has_rows) {
    const auto [inputs, rows] = halves_of(lines[2]);
    paragraph.inputs = inputs;
    paragraph.rows.clear();
    for (const std::string& row : split(rows, ",")) paragraph.rows.push_back(split(row, " "));
  }
  paragraph.lines.assign(lines.begin() + (has_rows ? 3 : 2), lines.end());
  return paragraph;
}

// Takes the dialect's word out of `uses`.
bool suits(Words& uses, const Header& header) {
  if (std::erase(uses, "classic") > 0) return header.dialect == Dialect::Classic;
  if (std::erase(uses, "10-411") > 0) return header.dialect != Dialect::Classic;
  return std::erase(uses, "10-411-week-1") == 0 || !header.has_loops();
}

}  // namespace

std::vector<Paragraph> paragraphs_for(const Header& header) {
  std::vector<Paragraph> paragraphs;
  for (int week = 1; week <= std::min<int>(header.week, kFiles.size()); ++week) {
    for (const std::string& text : split(kFiles[week - 1], "\n\n")) {
      for (const std::string& alternative : alternatives_of(text)) {
        Paragraph paragraph = read(alternative, week);
        if (suits(paragraph.uses, header)) paragraphs.push_back(std::move(paragraph));
      }
    }
  }
  return paragraphs;
}

}  // namespace uir
