// What an import has to say about the model: the names that it gives to statements, and the faults
// that it finds. Both go by the place that is being imported.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lang/text/source.h"
#include "onnx/value.h"

namespace uir::onnx {

// Thrown for a value that an earlier fault has spoiled. There is nothing more to say about it.
struct Spoiled {};

class Report {
 public:
  // A statement named after `name`, whose line is the number of its node, or 0.
  Origin add_statement(std::string_view name, uint32_t node_number = 0);
  // What the printer takes names, lines and the folder of the urls from.
  std::shared_ptr<const Source> source(const std::string& data_folder);

  // Runs `step`. If that throws a Fault, notes it under `place` and the places around that.
  bool attempt(const std::string& place, const std::function<void()>& step);
  void add_fault(const std::string& message);
  // Throws Refused if there is any.
  void require_no_faults() const;
  // Notes a fault after which nothing more can be found out, and throws Refused.
  [[noreturn]] void give_up(const std::string& message);

 private:
  std::shared_ptr<Source> source_ = std::make_shared<Source>();
  std::map<std::string, int> last_number_;  // by each name that is taken
  std::vector<std::string> places_;
  std::vector<std::string> faults_;
  std::set<std::string> seen_;  // the body of a loop has the same faults on each trip
};

}  // namespace uir::onnx
