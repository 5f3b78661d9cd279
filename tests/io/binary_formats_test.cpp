#include "tests/support/files.hpp"

namespace motes::test {
namespace {

constexpr std::array both_orders{std::endian::little, std::endian::big};

// Every truncation of the file is rejected, and none crashes the reader.
void expect_truncations_refused(const std::string& whole, std::size_t from) {
  for (std::size_t size = from; size < whole.size(); ++size)
    EXPECT_TRUE(contains(refusal_of(whole.substr(0, size)), "truncated")) << size;
}

// One gas particle, `dark` dark matter particles and one star. As in Bonsai's files, the padding is junk and
// each record ends with an integer.
std::string tipsy_file(std::endian order, int dark, bool padded = true, double mass = 2) {
  Bytes bytes(order);
  bytes.add<double>({0.5}).add<std::int32_t>({dark + 2.0, 3, 1, 1.0 * dark, 1});
  if (padded) bytes.add<std::int32_t>({32651});
  bytes.add<float>({1, 1, 2, 3, 4, 5, 6, 9, 9, 9, 9}).add<std::int32_t>({-1});
  for (int k = 0; k < dark; ++k) bytes.add<float>({mass, -1, -2, -3, 0, 0, 0.5, 9}).add<std::int32_t>({-1});
  return bytes.add<float>({3, 7, 8, 9, 0, 0, 0, 9, 9, 9}).add<std::int32_t>({-1}).text;
}

TEST(Tipsy, IsReadInBothByteOrdersWhateverItsPaddingHolds) {
  for (const std::endian order : both_orders) {
    for (const bool padded : {true, false})
      EXPECT_EQ(listed(open_bytes(tipsy_file(order, 1, padded))),
                "1 2 3 4 5 6 1;-1 -2 -3 0 0 0.5 2;7 8 9 0 0 0 3;");
    EXPECT_EQ(open_bytes(tipsy_file(order, 79)).scene->physics.bodies.size(), 81U);
  }
}

TEST(Tipsy, IsRefusedWithTheOffset) {
  const std::endian order = std::endian::big;
  const std::string whole = tipsy_file(order, 2);
  // Without its last four bytes, it has the size of a file with an unpadded header.
  EXPECT_NE(refusal_of(whole.substr(0, whole.size() - 4)), "");
  expect_truncations_refused(whole.substr(0, whole.size() - 4), 28);
  EXPECT_TRUE(contains(refusal_of(tipsy_file(order, 1, true, -2)),
                       "particle 1, at offset 80: its mass -2 is negative"));
  EXPECT_TRUE(contains(refusal_of(tipsy_file(order, 1, true, NAN)), "not a finite number"));
  EXPECT_TRUE(contains(refusal_of(Bytes(order).add<double>({0}).add<std::int32_t>({2e9, 3, 0, 2e9, 0, 0}).text),
                       "the 2,000,000,000 particles that its header declares"));
  EXPECT_TRUE(contains(refusal_of(whole + "junk"), "something else"));
}

struct GadgetForm {
  std::endian order = std::endian::little;
  bool labelled = false;
  bool doubles = false;
  double gas_mass = 0;  // in the header
  double parts = 0;
  double first_x = 1;
  std::size_t gadget4_types = 0;  // 0 for the header of Gadget-2
  bool tree_counts = true;        // at the end of Gadget-4's header
  std::size_t extra_header_bytes = 0;
};

// One gas particle, and one halo particle whose mass is in the header. The last block is internal energy.
std::string gadget_file(const GadgetForm& form) {
  Bytes file(form.order);
  const auto block = [&](const std::string& label, const std::string& contents) {
    if (form.labelled)
      file.add_record(label +
                      Bytes(form.order).add<std::uint32_t>({8.0 + static_cast<double>(contents.size())}).text);
    file.add_record(contents);
  };
  const auto reals = [&](std::initializer_list<double> values) {
    return form.doubles ? Bytes(form.order).add<double>(values).text
                        : Bytes(form.order).add<float>(values).text;
  };
  Bytes header(form.order);
  header.add<std::uint32_t>({1, 1, 0, 0, 0, 0}).add<double>({form.gas_mass, 8, 0, 0, 0, 0, 0, 0});
  header.add<std::int32_t>({0, 0, 0, 0, 0, 0, 0, 0, 0, form.parts}).text.resize(256);
  if (const std::size_t types = form.gadget4_types; types > 0) {
    header.text.clear();
    for (const std::size_t arrays : {1, 2}) header.add<std::int64_t>({1, 1}).text.resize(8 * types * arrays);
    header.add<double>({form.gas_mass, 8}).text.resize(24 * types);
    header.add<double>({0, 0, 0})
        .add<std::int32_t>({form.parts})
        .text.resize(24 * types + (form.tree_counts ? 48 : 32));
  }
  block("HEAD", header.text);
  if (form.extra_header_bytes > 0) block("XTRA", std::string(form.extra_header_bytes, '\0'));
  block("POS ", reals({form.first_x, 2, 3, -1, -2, -3}));
  block("VEL ", reals({4, 5, 6, 0, 0, 0.5}));
  block("ID  ", form.doubles ? Bytes(form.order).add<std::uint64_t>({11, 12}).text
                             : Bytes(form.order).add<std::uint32_t>({11, 12}).text);
  if (form.gas_mass == 0) block("MASS", reals({7}));
  block("U   ", reals({999}));
  return file.text;
}

TEST(Gadget, IsReadInBothFormatsOrdersAndPrecisionsAndNeverTakesEnergyForMass) {
  for (unsigned k = 0; k < 16; ++k) {
    const OpenedFile opened = open_bytes(
        gadget_file({both_orders.at(k % 2), (k & 2U) != 0, (k & 4U) != 0, (k & 8U) != 0 ? 7.0 : 0.0}));
    EXPECT_EQ(listed(opened), "1 2 3 4 5 6 7;-1 -2 -3 0 0 0.5 8;") << k;
    EXPECT_EQ(opened.scene->origin.ids, (std::vector<std::int64_t>{11, 12}));
    EXPECT_EQ(opened.scene->physics.parameters["G"], 43007.1);
  }
}

TEST(Gadget, IsReadWithTheHeaderOfGadget4ForAnyNumberOfTypes) {
  for (unsigned k = 0; k < 16; ++k) {
    const GadgetForm form{.order = both_orders.at(k % 2),
                          .labelled = (k & 2U) != 0,
                          .gadget4_types = (k & 4U) != 0 ? 6U : 2U,
                          .tree_counts = (k & 8U) != 0};
    EXPECT_EQ(listed(open_bytes(gadget_file(form))), "1 2 3 4 5 6 7;-1 -2 -3 0 0 0.5 8;") << k;
  }
}

TEST(Gadget, SkipsAnExtraHeaderEvenIfItIsAsLongAsThePositions) {
  for (const std::size_t bytes : {264, 24, 48}) {
    const OpenedFile opened = open_bytes(gadget_file({.extra_header_bytes = bytes}));
    EXPECT_EQ(listed(opened), "1 2 3 4 5 6 7;-1 -2 -3 0 0 0.5 8;") << bytes;
    EXPECT_TRUE(contains(assumptions_of(opened), "unknown records skipped"));
  }
}

TEST(Gadget, LoadsAllItsPartsWhicheverIsNamed) {
  const Scratch scratch;
  write_file(scratch / "snap.0", gadget_file({.parts = 2}));
  EXPECT_TRUE(
      contains(error_of<InputError>([&] { open_file(scratch / "snap.0"); }), "part .1 of its 2: No such file"));
  write_file(scratch / "snap.1", gadget_file({.parts = 2, .first_x = 100}));
  for (const char* name : {"snap", "snap.0", "snap.1"}) {
    const OpenedFile opened = open_file(scratch / name);
    const ScenePointer scene = opened.scene;
    ASSERT_EQ(scene->physics.bodies.size(), 4U);
    EXPECT_EQ(scene->physics.bodies[2].position.x, 100);
    EXPECT_TRUE(std::ranges::is_permutation(
        opened.files, std::vector<std::filesystem::path>{scratch / "snap.0", scratch / "snap.1"}));
  }
}

TEST(Gadget, IsRefusedWithTheOffset) {
  const std::string whole = gadget_file({});
  expect_truncations_refused(whole.substr(0, whole.size() - 12), 8);
  EXPECT_TRUE(contains(refusal_of(gadget_file({.first_x = NAN})), "particle 0, at offset 268: its position"));
  EXPECT_TRUE(contains(refusal_of(gadget_file({.gas_mass = -1})), "offset 28: the mass -1"));
  std::string overcounted = whole;
  overcounted[7] = '\x7F';
  EXPECT_TRUE(contains(refusal_of(overcounted), "its header declares"));
}

std::string ply_start(std::string_view format) {
  return fmt::format(
      "ply\r\nformat {} 1.0\r\ncomment x\r\nelement camera 1\r\nproperty list uchar short view\r\nelement "
      "vertex 2\r\n"
      "property short z\r\nproperty double x\r\nproperty list uint8 float extra\r\nproperty uint y\r\nproperty "
      "float nx\r\n"
      "property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nelement face 1\r\nproperty list "
      "int int corners\r\n"
      "end_header\r\n",
      format);
}

std::string binary_ply(std::endian order, double x = 1.5) {
  Bytes bytes(order);
  bytes.add<std::uint8_t>({2}).add<std::int16_t>({9, 9});
  bytes.add<std::int16_t>({-3}).add<double>({x}).add<std::uint8_t>({1}).add<float>({9}).add<std::uint32_t>(
      {4e9});
  bytes.add<float>({9}).add<std::uint8_t>({255, 128, 0});
  bytes.add<std::int16_t>({6}).add<double>({4}).add<std::uint8_t>({0}).add<std::uint32_t>({5});
  bytes.add<float>({9}).add<std::uint8_t>({1, 2, 3}).add<std::int32_t>({2, 0, 1});
  return ply_start(order == std::endian::big ? "binary_big_endian" : "binary_little_endian") + bytes.text;
}

TEST(Ply, IsReadAsTextAndBinaryWithAnyTypesAndItsColours) {
  for (const std::string& file :
       {ply_start("ascii") + "2 9 9\r\n-3 1.5 1 9 4000000000 9 255 128 0\r\n6 4 0 5 9 1 2 3\r\n2 0 1",
        binary_ply(std::endian::little), binary_ply(std::endian::big)}) {
    const OpenedFile opened = open_bytes(file);
    EXPECT_EQ(listed(opened), "1.5 4000000000 -3 0 0 0 1;4 5 6 0 0 0 1;");
    EXPECT_EQ(opened.scene->view.colours, (std::vector<std::uint32_t>{0xFF8000, 0x010203}));
  }
  for (const auto& [type, values] :
       {std::pair{"float", "1 0.502 0"}, {"float", "255 128 0"}, {"ushort", "65535 32896 0"}}) {
    const std::string file = fmt::format(
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
        "property {0} r\nproperty {0} g\nproperty {0} b\nend_header\n1 2 {1}\n",
        type, values);
    EXPECT_EQ(open_bytes(file).scene->view.colours, std::vector<std::uint32_t>{0xFF8000}) << values;
  }
}

TEST(Ply, MayHaveBooleanAndHalfPrecisionProperties) {
  const auto header = [](std::string_view format) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex 1\nproperty bool ground\nproperty float16 x\nproperty half "
        "y\nend_header\n",
        format);
  };
  const std::string record =
      Bytes(std::endian::little).add<std::uint8_t>({1}).add<std::uint16_t>({0xC100, 0x0200}).text;
  for (const std::string& file :
       {header("binary_little_endian") + record, header("ascii") + "True -2.5 3.0517578125e-05\n"})
    EXPECT_EQ(listed(open_bytes(file)), "-2.5 3.0517578125e-05 0 0 0 0 1;");
}

TEST(Ply, IsRefusedWithTheLineOrTheOffset) {
  expect_truncations_refused(binary_ply(std::endian::big), 4);
  EXPECT_TRUE(contains(refusal_of(binary_ply(std::endian::big, NAN)), "particle 0, at offset"));
  const auto text = [](std::string_view count, std::string_view rows) {
    return refusal_of(fmt::format(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nend_header\n{}", count,
        rows));
  };
  EXPECT_TRUE(contains(text("99999999999999", "1 2\n"), "that its header declares"));
  EXPECT_TRUE(contains(text("2", "1.000 2.000\n"), "truncated"));
  EXPECT_TRUE(contains(text("-1", ""), "line 3: '-1' is not a count"));
  EXPECT_TRUE(contains(text("2", "1 2\n3 nan\n"), "line 8: a value is not a finite"));
  EXPECT_TRUE(contains(text("1", "1 2 3\n"), "line 7: it has 3 values"));
}

TEST(SkipInvalid, DropsRowsThatAreNotFiniteInEveryFormatAndSaysHowMany) {
  const std::endian order = std::endian::little;
  for (const auto& [file, kept] : {std::pair{tipsy_file(order, 1, true, NAN), "1 2 3 4 5 6 1;7 8 9 0 0 0 3;"},
                                   {gadget_file({.first_x = INFINITY}), "-1 -2 -3 0 0 0.5 8;"},
                                   {binary_ply(order, NAN), "4 5 6 0 0 0 1;"},
                                   {"x,y\n1,nan\n3,4\n", "3 4 0 0 0 0 1;"}}) {
    EXPECT_TRUE(contains(refusal_of(file), "--skip-invalid"));
    const OpenedFile opened = open_skipping_invalid(file);
    EXPECT_EQ(listed(opened), kept);
    EXPECT_TRUE(contains(assumptions_of(opened), "skipped 1 of"));
  }
  EXPECT_EQ(open_skipping_invalid(gadget_file({.first_x = NAN})).scene->origin.ids,
            std::vector<std::int64_t>{12});
  EXPECT_EQ(open_skipping_invalid(binary_ply(order, NAN)).scene->view.colours,
            std::vector<std::uint32_t>{0x010203});
  EXPECT_THROW(open_skipping_invalid(tipsy_file(order, 1, true, -2)), InputError);
  EXPECT_THROW(open_skipping_invalid("x,y\n1,nan\n"), InputError);
}

}  // namespace
}  // namespace motes::test
