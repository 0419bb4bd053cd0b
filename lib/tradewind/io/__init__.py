"""Every file that Tradewind reads or writes."""
