require("round_trip")(false)
