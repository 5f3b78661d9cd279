#include "tests/support/files.hpp"

namespace motes::test {
namespace {

std::string frame(std::string_view atoms, std::string_view box = "pp pp pp\n-1 3\n0 8\n2 4", int count = 1) {
  return fmt::format("ITEM: TIMESTEP\n10\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {}\nITEM: ATOMS {}\n",
                     count, box, atoms);
}

TEST(Lammps, IsReadWithItsColumnsInAnyOrderAndAnyKindOfCoordinates) {
  for (const char* atoms : {"id type x y z vx vy vz mass\n9 1 1 2 3 4 5 6 7",
                            "mass vz vy vx element zu yu xu id \n7 6 5 4 Na 3 2 1 9 ",
                            "id xs ys zs vx vy vz mass\n9 0.5 0.25 0.5 4 5 6 7",
                            "id xsu ysu zsu v_x v_m vx vy vz mass\n9 0.5 0.25 0.5 0 0 4 5 6 7",
                            "id xu yu zu x y z vx vy vz mass\n9 5 2 3 1 2 3 4 5 6 7"}) {
    const OpenedFile opened = open_bytes("ITEM: UNITS\nlj\nITEM: TIME\n0.5\n" + frame(atoms));
    EXPECT_EQ(opened.format, FileFormat::lammps);
    EXPECT_EQ(listed(opened), "1 2 3 4 5 6 7;") << atoms;
    EXPECT_EQ(opened.scene->origin.ids, std::vector<std::int64_t>{9});
  }
}

// The box has the origin (1, 2, 3) and the edges (4, 0, 0), (1, 8, 0) and (-2, 0.5, 2).
TEST(Lammps, ScaledCoordinatesFollowATriclinicBox) {
  for (const char* box :
       {"xy xz yz pp pp pp\n-1 6 1\n2 10.5 -2\n3 5 0.5", "abc origin pp pp pp\n4 0 0 1\n1 8 0 2\n-2 0.5 2 3"})
    EXPECT_EQ(listed(open_bytes(frame("xs ys zs\n0.5 0.25 1", box))), "1.25 4.5 5 0 0 0 1;") << box;
}

TEST(Lammps, GivesItsFirstFrameAndSaysSo) {
  const OpenedFile opened = open_bytes(frame("x y z\n1 2 3") + frame("x y z\n4 5 6"));
  EXPECT_EQ(listed(opened), "1 2 3 0 0 0 1;");
  EXPECT_TRUE(contains(assumptions_of(opened), "only the first of its frames"));
  EXPECT_EQ(listed(open_skipping_invalid(frame("x y z\n-nan 0 0\n1 2 3", "pp pp pp\n0 1\n0 1\n0 1", 2))),
            "1 2 3 0 0 0 1;");
}

TEST(Lammps, IsRefusedWithTheLineAndTheCause) {
  const std::string whole = frame("x y z\n1 2 3");
  for (std::size_t size = 14; size + 2 < whole.size(); ++size)
    EXPECT_TRUE(contains(refusal_of(whole.substr(0, size)), "line ")) << size;
  EXPECT_TRUE(contains(refusal_of(frame("x y z\n1 2 3\n4 5 6")), "line 11: its first frame holds more"));
  EXPECT_TRUE(contains(refusal_of(frame("x y z\n1 nan 3")), "line 10: 'nan' in column 'y'"));
  EXPECT_TRUE(contains(refusal_of(frame("x y mass\n1 2 -3")), "negative"));
  EXPECT_TRUE(contains(refusal_of(frame("id fx fy\n1 2 3")), "no columns named x and y"));
  EXPECT_TRUE(contains(refusal_of(frame("x ys\n1 2")), "mixes scaled and unscaled"));
  EXPECT_TRUE(contains(refusal_of(frame("x y", "", 2'000'000'000)), "too short"));
  EXPECT_TRUE(contains(refusal_of("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ENTRIES\n5\n"), "local or grid data"));
}

}  // namespace
}  // namespace motes::test
