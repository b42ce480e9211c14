"""OneCommon (Udagawa and Aizawa 2019): two players find a dot that both of them see."""
