require("round_trip")(true)
