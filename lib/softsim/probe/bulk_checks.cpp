#include "softsim/probe/bulk_checks.hpp"

#include "softsim/core/choice.hpp"
#include "softsim/probe/bulk_findings.hpp"
#include "softsim/probe/tissue_ringdown.hpp"

namespace softsim {

BulkEvidence::BulkEvidence(const Job& job, const q8::Engine& engine, const Progress& progress)
    : job_(&job), report_(bulk_report(job, engine, progress)) {}

Finding BulkEvidence::find(Subject subject, const std::string& name, const Limit& limit) {
  const std::string metric(limit.metric->name);
  if (subject == Subject::particles) return {report_["particles"][metric]};
  if (subject == Subject::detail) {
    if (report_["detail"]["change_count"] == 0)
      return {nullptr, "no level changes in this run. Give a --trace in which one does"};
    return {report_["detail"][metric]};
  }
  const std::vector<bulk::tissue::Params>& tissues = job_->scene.tissues;
  const auto index = static_cast<std::size_t>(&choose(tissues, name, "tissue") - tissues.data());
  if (limit.metric->probe == "ringdown") {
    Json& found = ringdowns_[{index, limit.axis}];
    if (found.is_null()) {
      const Reading reading = ring_tissue(tissues[index], axis_called(limit.axis), job_->model.rate_hz);
      found = reading.measured ? to_json(reading.measured) : Json{{"detail", reading.status}};
    }
    return {found.value(metric, Json()), found.value("detail", "")};
  }
  const Json& own = report_["tissues"][index];
  if (own["peak_offset_m"] < 1e-9)
    return {nullptr, "it keeps its shape at rest in this run. Give a --trace that shakes it while it is not rigid"};
  return {limit.axis.empty() ? own[metric] : own[metric][axis_called(limit.axis)]};
}

}  // namespace softsim
