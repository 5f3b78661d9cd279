#include "sim/io/gadget.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr std::size_t type_count = 6;
constexpr std::uint32_t gadget_header_bytes = 256;
constexpr std::uint32_t label_bytes = 8;

std::optional<std::endian> gadget_order(std::string_view start) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::uint32_t length = start.size() >= 8 ? decode<std::uint32_t>(start, order) : 0;
    if (length == gadget_header_bytes || (length == label_bytes && start.substr(4, 4) == "HEAD")) return order;
  }
  return std::nullopt;
}

// One file of a snapshot: its header and the offsets of its blocks. The constructor reads no particles.
class GadgetPart {
 public:
  GadgetPart(Input& input, NonFinite non_finite) : input_(&input), non_finite_(non_finite) {
    input.seek(0);
    const auto found = gadget_order(input.peek(8));
    if (!found) throw InputError("it has no Gadget header");
    order = *found;
    labelled = input.peek(8).ends_with("HEAD") && decode<std::uint32_t>(input.peek(4), order) == label_bytes;
    read_header(next_block(0));
    for (std::size_t index = 1; input.left() > 0; ++index) {
      if (index > 1000) throw InputError("it has over 1,000 blocks");
      blocks_.push_back(next_block(index));
    }
    if (count == 0) return;
    positions_ = find("POS ", 3 * count);
    velocities_ = find("VEL ", 3 * count);
    if (std::ranges::find(blocks_, "ID  ", &Block::label) != blocks_.end()) ids_ = find("ID  ", count);
    // The mass block covers only the types whose mass in the header is 0. If there are none it is absent, and
    // the block in its place holds gas properties.
    std::uint64_t in_mass_block = 0;
    for (std::size_t type = 0; type < type_count; ++type)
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
    for (std::size_t type = 0, i = first; type < type_count; ++type) {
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
  std::array<std::uint32_t, type_count> counts{};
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
    std::size_t each = 0;  // bytes per number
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

  Block next_block(std::size_t index) {
    constexpr std::array usual{"HEAD", "POS ", "VEL ", "ID  ", "MASS"};
    std::string label = index < usual.size() ? usual.at(index) : "of gas";
    if (labelled) {
      label = input_->peek(8).substr(std::min<std::uint64_t>(4, input_->left()));
      if (const Block record = next_record("label"); record.bytes != label_bytes)
        throw InputError(fmt::format("offset {}: a block's label was expected", record.offset - 4));
    }
    return next_record(label);
  }

  void read_header(const Block& block) {
    if (block.bytes != gadget_header_bytes) throw InputError("its Gadget header is not 256 bytes long");
    input_->seek(block.offset);
    const std::string_view header = input_->take(gadget_header_bytes + 4);
    for (std::size_t type = 0; type < type_count; ++type) {
      counts.at(type) = decode<std::uint32_t>(&header[4 * type], order);
      masses_.at(type) = decode<double>(&header[24 + 8 * type], order);
      count += counts.at(type);
      total += decode<std::uint32_t>(&header[96 + 4 * type], order);
      if (counts.at(type) > 0 && !is_sound({{}, {}, masses_.at(type)})) {
        throw InputError(fmt::format("offset {}: the mass {} of type {} is negative or not finite",
                                     block.offset + 24 + 8 * type, masses_.at(type), type));
      }
    }
    time = decode<double>(&header[72], order);
    parts = std::max(decode<std::int32_t>(&header[124], order), 1);
    box = decode<double>(&header[128], order);
  }

  [[nodiscard]] Block find(std::string_view label, std::uint64_t numbers) const {
    const auto found = std::ranges::find(blocks_, label, &Block::label);
    if (found == blocks_.end()) {
      throw InputError(fmt::format("it is truncated: it ends at offset {}, without the block {}",
                                   input_->size(), quote(trim(label))));
    }
    if (found->bytes != 4 * numbers && found->bytes != 8 * numbers) {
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
  std::array<double, type_count> masses_{};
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
  table.layout = fmt::format("format {}, {}, {}, {} part{}, at time {:g}", named.labelled ? 2 : 1,
                             name_of(named.order), named.real_size() == 8 ? "float64" : "float32", named.parts,
                             named.parts == 1 ? "" : "s", named.time);
  table.gravitational_constant = gadget_gravitational_constant;
  table.assume("the file has no units, so G is Gadget's default, for kpc, km/s and 1e10 solar masses");
  if (gas > 0) table.assume("gas is taken as point masses, without pressure");
  if (named.box > 0) table.assume("values are taken as stored, with no periodic box and no expansion");
  return table;
}

}  // namespace motes
