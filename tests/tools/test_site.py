import pytest

from lingodroids.errors import UserError
from lingodroids.tools.site import init, read_site


@pytest.fixture
def folder(tmp_path):
    init(tmp_path / "Zoë's site")
    return tmp_path / "Zoë's site"


def edit(folder, old, new):
    file = folder / "site.toml"
    file.write_text(file.read_text().replace(old, new, 1))


def test_init_writes_a_site_that_loads_and_a_private_key_of_its_own(folder, tmp_path):
    init(tmp_path / "other")
    site = read_site(folder)
    assert list(site.settings.addresses) == ["host", "alpha", "beta"]
    assert len(site.key()) == 32 and site.key() != read_site(tmp_path / "other").key()
    assert (folder / "site.key").stat().st_mode & 0o777 == 0o600


def test_init_never_replaces_a_key(folder):
    key = read_site(folder).key()
    (folder / "site.toml").unlink()
    with pytest.raises(UserError, match="exists already"):
        init(folder)
    assert bytes.fromhex((folder / "site.key").read_text()) == key


def test_the_recipe_sets_the_rules(folder):
    edit(folder, '"improved"', '"paper"')
    assert read_site(folder).settings.robot.hearing.decide_by == "loudness"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("laser_port", "lazer_port", "`robots.alpha`. Did you mean `laser_port`"),
        ('address = "192.168.1.12', 'adress = "192.168.1.12', "`robots.beta`.*mean `address`"),
        ("[robot.safety]", "[robot]", "`max_speed`.*belongs in `robot.safety`"),
        ("max_speed", "speed", "Did you mean `max_speed`"),
        ("robots.alpha", 'robots."Zoë B"', "name of up to 32 of a-z.*got 'Zoë B'"),
        ("1.11:7401", "1.11", "not an address"),
        ("1.11:7401", "1.12:7402", "different address"),
        ("robots.alpha", 'robots."../alpha"', "robot's name"),
        ('"none"', '"sick"', "none"),
    ],
)
def test_a_mistake_is_named(folder, old, new, message):
    edit(folder, old, new)
    with pytest.raises(UserError, match=f"site.toml.*{message}"):
        read_site(folder)
