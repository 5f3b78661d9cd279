#include "sim/io/gadget.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/periodic_box.hpp"

namespace motes {
namespace {

constexpr std::uint32_t gadget2_header_bytes = 256;
constexpr std::uint32_t label_bytes = 8;

// Where a header keeps its fields. Gadget-2's always has six particle types. Gadget-4's has as many as the
// code was compiled for, with 64-bit counts, and may end with two counts of merger trees.
struct HeaderLayout {
  std::size_t types, count_bytes, totals, masses, time, parts, box;

  static std::optional<HeaderLayout> of_size(std::uint64_t bytes) {
    if (bytes == gadget2_header_bytes) return HeaderLayout{6, 4, 96, 24, 72, 124, 128};
    for (std::size_t n = 1; n <= 16; ++n) {
      if (bytes == 24 * n + 32 || bytes == 24 * n + 48)
        return HeaderLayout{n, 8, 8 * n, 16 * n, 24 * n, 24 * n + 24, 24 * n + 16};
    }
    return std::nullopt;
  }
};

constexpr std::size_t bytes_to_recognise_gadget = 512;

std::optional<std::endian> gadget_order(std::string_view start) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::uint32_t length = start.size() >= 8 ? decode<std::uint32_t>(start, order) : 0;
    if (length == gadget2_header_bytes || (length == label_bytes && start.substr(4, 4) == "HEAD")) return order;
    // Gadget-4's header has many possible lengths, so the length that closes the record must agree too.
    if (HeaderLayout::of_size(length) && start.size() >= length + 8 &&
        decode<std::uint32_t>(&start[length + 4], order) == length)
      return order;
  }
  return std::nullopt;
}

// One file of a snapshot: its header and the offsets of its blocks. The constructor reads no particles.
class GadgetPart {
 public:
  GadgetPart(Input& input, NonFinite non_finite) : input_(&input), non_finite_(non_finite) {
    input.seek(0);
    const auto found = gadget_order(input.peek(bytes_to_recognise_gadget));
    if (!found) throw InputError("it has no Gadget header");
    order = *found;
    labelled = input.peek(8).ends_with("HEAD") && decode<std::uint32_t>(input.peek(4), order) == label_bytes;
    read_header(next_block(0));
    for (std::size_t index = 1; input.left() > 0; ++index) {
      if (index > 1000) throw InputError("it has over 1,000 blocks");
      blocks_.push_back(next_block(index));
    }
    if (count == 0) return;
    if (!labelled) skip_extra_headers();
    positions_ = find("POS ", 3 * count);
    velocities_ = find("VEL ", 3 * count);
    if (std::ranges::find(blocks_, "ID  ", &Block::label) != blocks_.end()) ids_ = find("ID  ", count);
    // The mass block covers only the types whose mass in the header is 0. If there are none it is absent, and
    // the block in its place holds gas properties.
    std::uint64_t in_mass_block = 0;
    for (std::size_t type = 0; type < counts.size(); ++type)
      in_mass_block += masses_.at(type) == 0 ? counts.at(type) : 0;
    if (in_mass_block > 0) own_masses_ = find("MASS", in_mass_block);
  }

  [[nodiscard]] std::size_t real_size() const { return positions_.each; }

  void append_to(BodyTable& table) {
    const std::size_t first = table.bodies.size();
    read_vectors(
        positions_, [&](std::size_t /*k*/) -> Body& { return table.bodies.emplace_back(); }, &Body::position,
        first);
    read_vectors(
        velocities_, [&](std::size_t k) -> Body& { return table.bodies[first + k]; }, &Body::velocity, first);
    input_->seek(ids_.offset);
    for (std::size_t i = first; i < table.bodies.size(); ++i) {
      auto id = static_cast<std::int64_t>(i);
      if (ids_.each == 4) id = decode<std::uint32_t>(input_->take(4), order);
      if (ids_.each == 8) id = decode<std::int64_t>(input_->take(8), order);
      table.add_id(i, id);
    }
    input_->seek(own_masses_.offset);
    for (std::size_t type = 0, i = first; type < counts.size(); ++type) {
      table.types.resize(i + counts.at(type), static_cast<std::uint8_t>(type));
      for (const std::size_t end = i + counts.at(type); i < end; ++i) {
        Body& body = table.bodies[i];
        body.mass = masses_.at(type);
        if (body.mass == 0)
          body.mass = decode_real(&input_->take(own_masses_.each).front(), own_masses_.each, order);
        if (!is_acceptable(body, non_finite_)) refuse_body(body, i, input_->offset() - own_masses_.each);
      }
    }
  }

  std::endian order = std::endian::little;
  bool labelled = false;
  bool gadget4 = false;
  std::size_t extra_headers = 0;
  std::vector<std::uint64_t> counts;  // per particle type
  std::uint64_t count = 0;
  std::uint64_t total = 0;  // over all the parts; often left as 0
  double time = 0;
  double box = 0;
  std::int32_t parts = 1;

 private:
  struct Block {
    std::string label;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t each = 0;  // bytes per number

    [[nodiscard]] bool can_hold(std::uint64_t numbers) const {
      return bytes == 4 * numbers || bytes == 8 * numbers;
    }
  };

  // A Fortran unformatted record: the data, with its length both before and after it.
  Block next_record(const std::string& label) {
    input_->require(4, "a block's length");
    const auto length = decode<std::uint32_t>(input_->take(4), order);
    const std::uint64_t offset = input_->offset();
    input_->require(length + 4.0, fmt::format("the block {}", quote(trim(label))));
    input_->seek(offset + length);
    if (const auto again = decode<std::uint32_t>(input_->take(4), order); again != length) {
      throw InputError(fmt::format("offset {}: a block starts with the length {}, and ends with {}", offset - 4,
                                   length, again));
    }
    return {label, offset, length};
  }

  static std::string usual_label(std::size_t index) {
    constexpr std::array usual{"HEAD", "POS ", "VEL ", "ID  ", "MASS"};
    return index < usual.size() ? usual.at(index) : "of gas";
  }

  Block next_block(std::size_t index) {
    std::string label = usual_label(index);
    if (labelled) {
      label = input_->peek(8).substr(std::min<std::uint64_t>(4, input_->left()));
      if (const Block record = next_record("label"); record.bytes != label_bytes)
        throw InputError(fmt::format("offset {}: a block's label was expected", record.offset - 4));
    }
    return next_record(label);
  }

  void read_header(const Block& block) {
    const std::optional<HeaderLayout> layout = HeaderLayout::of_size(block.bytes);
    if (!layout)
      throw InputError(
          fmt::format("its header is {} bytes long, which fits neither Gadget-2 nor Gadget-4", block.bytes));
    gadget4 = block.bytes != gadget2_header_bytes;
    input_->seek(block.offset);
    const std::string_view header = input_->take(block.bytes + 4);
    const auto count_at = [&](std::size_t offset) -> std::uint64_t {
      const std::uint64_t value = gadget4 ? decode<std::uint64_t>(&header[offset], order)
                                          : decode<std::uint32_t>(&header[offset], order);
      if (value >> 48U != 0)
        throw InputError(fmt::format("offset {}: {} cannot be a particle count", block.offset + offset, value));
      return value;
    };
    for (std::size_t type = 0; type < layout->types; ++type) {
      const std::size_t mass_offset = layout->masses + 8 * type;
      counts.push_back(count_at(layout->count_bytes * type));
      masses_.push_back(decode<double>(&header[mass_offset], order));
      count += counts.back();
      total += count_at(layout->totals + layout->count_bytes * type);
      if (counts.back() > 0 && !is_valid_body({{}, {}, masses_.back()})) {
        throw InputError(fmt::format("offset {}: the mass {} of type {} is negative or not finite",
                                     block.offset + mass_offset, masses_.back(), type));
      }
    }
    time = decode<double>(&header[layout->time], order);
    parts = std::max(decode<std::int32_t>(&header[layout->parts], order), 1);
    box = decode<double>(&header[layout->box], order);
  }

  // Format 1 has no labels, and some codes put records of their own after the header. The particles start at
  // the first three records that have the sizes of the positions, the velocities and the ids.
  void skip_extra_headers() {
    const auto holds = [&](std::size_t index, std::uint64_t numbers) {
      return index < blocks_.size() && blocks_[index].can_hold(numbers);
    };
    for (std::size_t first = 0; first < 4; ++first) {
      if (!holds(first, 3 * count) || !holds(first + 1, 3 * count) || !holds(first + 2, count)) continue;
      extra_headers = first;
      blocks_.erase(blocks_.begin(), blocks_.begin() + static_cast<std::ptrdiff_t>(first));
      for (std::size_t index = 0; index < blocks_.size(); ++index)
        blocks_[index].label = usual_label(index + 1);
      return;
    }
  }

  [[nodiscard]] Block find(std::string_view label, std::uint64_t numbers) const {
    const auto found = std::ranges::find(blocks_, label, &Block::label);
    if (found == blocks_.end()) {
      throw InputError(fmt::format("it is truncated: it ends at offset {}, without the block {}",
                                   input_->size(), quote(trim(label))));
    }
    if (!found->can_hold(numbers)) {
      throw InputError(
          fmt::format("offset {}: its header declares {} numbers for the block {}, which has {} bytes",
                      found->offset, numbers, quote(trim(label)), found->bytes));
    }
    return {found->label, found->offset, found->bytes, found->bytes / numbers};
  }

  template <class BodyAt>
  void read_vectors(const Block& block, const BodyAt& body_at, Vec3d Body::* vector, std::size_t first) {
    input_->seek(block.offset);
    const std::size_t each = block.each;
    for (std::size_t k = 0; k < count; ++k) {
      const std::string_view bytes = input_->take(3 * each);
      Body& body = body_at(k);
      body.*vector = {decode_real(&bytes.front(), each, order), decode_real(&bytes[each], each, order),
                      decode_real(&bytes[2 * each], each, order)};
      if (!is_acceptable(body, non_finite_)) refuse_body(body, first + k, input_->offset() - 3 * each);
    }
  }

  Input* input_;
  NonFinite non_finite_;
  std::vector<double> masses_;
  std::vector<Block> blocks_;
  Block positions_;
  Block velocities_;
  Block ids_;
  Block own_masses_;
};

}  // namespace

bool is_gadget(std::string_view start) {
  return gadget_order(start).has_value();
}

BodyTable read_gadget(Input& any_part, const std::function<Input(int part)>& open_part, NonFinite non_finite) {
  GadgetPart named(any_part, non_finite);
  if (named.parts > 4096)
    throw InputError(fmt::format("its header declares {} parts; the limit is 4,096", named.parts));
  const auto for_parts = [&](const std::function<void(GadgetPart&)>& use) {
    if (named.parts == 1) use(named);
    for (int k = 0; k < named.parts && named.parts > 1; ++k) {
      try {
        Input input = open_part(k);
        GadgetPart part(input, non_finite);
        if (part.parts != named.parts || part.time != named.time)
          throw InputError("it belongs to another snapshot");
        use(part);
      } catch (const InputError& error) {
        throw InputError(fmt::format("part .{} of its {}: {}", k, named.parts, error.what()));
      }
    }
  };
  std::uint64_t count = 0;
  std::uint64_t gas = 0;
  for_parts([&](const GadgetPart& part) {
    count += part.count;
    gas += part.counts[0];
  });
  if (count == 0) throw InputError("it has no particles");
  if (named.parts > 1 && named.total > count)
    throw InputError(
        fmt::format("its header declares {} particles, and its parts hold {}", named.total, count));

  BodyTable table;
  table.reserve(static_cast<double>(count));
  for_parts([&](GadgetPart& part) { part.append_to(table); });
  table.layout = fmt::format("format {}{}, {}, {}, {} part{}, at time {:g}", named.labelled ? 2 : 1,
                             named.gadget4 ? " with a Gadget-4 header" : "", name_of(named.order),
                             named.real_size() == 8 ? "float64" : "float32", named.parts,
                             named.parts == 1 ? "" : "s", named.time);
  table.gravitational_constant = gadget_gravitational_constant;
  table.assume("the file has no units, so G is Gadget's default, for kpc, km/s and 1e10 solar masses");
  if (named.extra_headers > 0)
    table.assume(
        fmt::format("unknown records skipped between the header and the positions: {}", named.extra_headers));
  if (gas > 0) table.assume("gas is taken as point masses, without pressure");
  if (named.box > 0) {
    table.assume(no_box_assumption);
    join_across_faces(table, PeriodicBox::of_sides({named.box, named.box, named.box}));
  }
  return table;
}

}  // namespace motes
