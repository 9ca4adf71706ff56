from criblab.sim import parse_cards


def test_a_set_of_cards_has_the_same_order_in_every_process():
    cards = parse_cards("KS 5H TD AC 5D")
    assert [hash(card) for card in cards] == [51, 18, 37, 0, 17]
    assert repr(list(set(cards))) == "[AC, TD, 5D, 5H, KS]"
