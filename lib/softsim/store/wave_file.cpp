#include "softsim/store/wave_file.hpp"

#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/probe/sound.hpp"

namespace softsim {
namespace {

std::string little_endian(std::int64_t value, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value /= 256) text += static_cast<char>(value % 256);
  return text;
}

}  // namespace

Json write_wave(const Job& job, const std::string& part, std::optional<std::int64_t> rate_hz, const AtomicFile& output,
                const Progress& progress) {
  const std::int64_t rate = rate_hz.value_or(usual_sample_rate_hz);
  require_in(sample_rate_range, static_cast<double>(rate), "--sample-rate");
  const std::int64_t count = sample_count(job, rate);
  if (count > (std::int64_t{1} << 31U) - 32) {
    throw Error(job.scene.place, "its sound would pass the 4 GB that a WAV file can hold", "Lower --sample-rate");
  }
  const std::vector<Strike> strikes = strikes_of(job, part, progress);
  output.append("RIFF" + little_endian(36 + 2 * count, 4) + "WAVEfmt " + little_endian(16, 4) + little_endian(1, 2) +
                little_endian(1, 2) + little_endian(rate, 4) + little_endian(2 * rate, 4) + little_endian(2, 2) +
                little_endian(16, 2) + "data" + little_endian(2 * count, 4));
  Fnv1a hash;
  std::size_t done = 0;
  render(job, strikes, rate, [&](std::span<const std::int16_t> samples) {
    progress("rendering", static_cast<double>(done += samples.size()) / static_cast<double>(count));
    std::string bytes;
    for (const std::int16_t sample : samples) bytes += little_endian(static_cast<std::uint16_t>(sample), 2);
    for (const char byte : bytes) hash.add_byte(static_cast<std::uint8_t>(byte));
    output.append(bytes);
  });
  Json warnings = Json::array();
  if (strikes.empty()) warnings.push_back("no contact begins in the run, so the file is silent");
  return {{"strikes", strikes.size()},
          {"sample_rate_hz", rate},
          {"samples", count},
          {"sample_hash", hash_text(hash.value())},
          {"warnings", std::move(warnings)}};
}

}  // namespace softsim
