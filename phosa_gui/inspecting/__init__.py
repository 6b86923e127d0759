"""The parts of the inspector, and the judgements and conversions behind them."""
