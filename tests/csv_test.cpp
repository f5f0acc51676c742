#include "app/io/csv.hpp"

#include <gmock/gmock.h>

#include "app/io/output_file.hpp"
#include "app/io/snapshot_file.hpp"
#include "compute/model/scenes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

Particles read_text(const std::string& text) {
  const Scratch scratch;
  return read_snapshot(scratch.write("table.csv", text)).particles;
}

TEST(Csv, RoundTripsEveryBit) {
  Particles particles = make_scene("collision", 3000, 1).value().particles;
  particles[0].id = std::numeric_limits<std::int64_t>::max();
  particles[1].position.x = 1e-300;
  const Scratch scratch;
  write_csv(scratch / "out.csv", particles);
  EXPECT_THAT(contents(scratch / "out.csv"), testing::StartsWith("id,mass,x,y,z,vx,vy,vz,"));
  EXPECT_EQ(read_snapshot(scratch / "out.csv").particles, particles);
}

TEST(Csv, ReadsTablesAsPeopleSaveThem) {
  const Particles expected{{0, 1.5, {1, 2, 3}, {4, 5, -600}}};
  for (const char* text :
       {"id,mass,x,y,z,vx,vy,vz\n0,1.5,1,2,3,4,5,-600",
        "\xef\xbb\xbfid,mass,x,y,z,vx,vy,vz\r\n0,1.5,1,2,3,4,5,-6e2\r\n\r\n,,,,,,,\r\n",
        "mass,x,y,z,vx,vy,vz\r1.5,1,2,3,4,5,-600\r",
        "My stars\n\nID;Mass;X;Y;Z;VX;VY;VZ\n# a note\n0;1,5;1;2;3;4;+5;-6D2\n",
        "vz\tvy\tvx\tz\ty\tx\tmass\n-600\t5\t4\t3\t2\t1\t1.5\n",
        "# mass x y z vx vy vz\n  1.5   1 2 3  4 5 -600\n",
        "\"name\",\"mass\",x,y,z,vx,vy,vz\n\"Sun, the\", \"1.5\", 1, 2, 3, 4, 5, -600\n"}) {
    EXPECT_EQ(read_text(text), expected) << text;
  }
}

TEST(Csv, NamesTheLineAndTheCause) {
  const std::string header = "id,mass,x,y,z,vx,vy,vz\n";
  for (const auto& [table, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {header, "holds no particles"},
           {"1,2,3,4,5,6,7,8\n", "it has no header"},
           {"id,mass,x,y,z,vx\n", "line 1: the header lacks vy, vz"},
           {"x,mass,x,y,z,vx,vy,vz\n", "two columns are named x"},
           {header + "0,1,2\n", "line 2: it has 3 values and the header has 8"},
           {header + "0,1,0,0,0,0,0,0\n1,1,nan,0,0,0,0,0\n", "line 3: x is 'nan'"},
           {header + "0,1,,0,0,0,0,0\n", "line 2: x is ''"},
           {header + "0,-1,0,0,0,0,0,0\n", "line 2: the mass -1 is negative"},
           {header + "0.5,1,0,0,0,0,0,0\n", "line 2: id is '0.5'"},
           {header + "0,\"1,234\",0,0,0,0,0,0\n", "decimal mark"},
           {"mass;x;y;z;vx;vy;vz\n1,5;1.234;0;0;0;0;0\n", "decimal mark"},
           {std::string("\x89HDF\0", 5), "its format is not known"}}) {
    EXPECT_THAT(complaint([&, &text = table] { read_text(text); }), HasSubstr(message));
  }
}

TEST(OutputFile, LeavesTheOldFileUnlessCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("kept", "old");
  OutputFile(path).write("new");
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "."), {}), 1);
}

TEST(OutputFile, ReportsAFullDisk) {
  EXPECT_THAT(complaint<std::runtime_error>([] { write_csv("/dev/full", {{}}); }),
              HasSubstr("No space left"));
}

}  // namespace
}  // namespace polyglow
