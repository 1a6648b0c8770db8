from appliance.flows.folios import Folio, find_folio, new_folio


def test_a_folio_is_found_however_it_is_typed():
    folio = new_folio("ACL")
    for typed in (folio, folio.lower(), folio.replace("-", " "), folio.replace("-", "")):
        assert find_folio(f"¿cómo va el folio {typed}?", {"ACL"}) == Folio(folio, True)


def test_one_wrong_character_is_caught():
    folio = new_folio("ACL")
    for place in (*range(4, 9), *range(10, 15)):
        for char in set("0123456789ABCXYZ") - {folio[place]}:
            assert not find_folio(folio[:place] + char + folio[place + 1 :], {"ACL"}).valid


def test_words_are_no_folios():
    assert find_folio("las aclaraciones y cancelaciones que tiene Pedro", {"ACL", "CAN"}) is None
