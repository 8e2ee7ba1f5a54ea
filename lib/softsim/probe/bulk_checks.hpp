#pragma once

#include <map>
#include <string>

#include "softsim/probe/evidence.hpp"

namespace softsim {

/// What `check` finds of a job's particles, tissues and detail levels, from one run and each ringdown once.
class BulkEvidence {
 public:
  /// `job` outlives it.
  BulkEvidence(const Job& job, const q8::Engine& engine, const Progress& progress);

  /// `name` is a tissue's, if that is the subject.
  Finding find(Subject subject, const std::string& name, const Limit& limit);

  [[nodiscard]] const Json& report() const { return report_; }

 private:
  const Job* job_;
  Json report_;
  std::map<std::pair<std::size_t, std::string>, Json> ringdowns_;
};

}  // namespace softsim
