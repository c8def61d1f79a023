// A parcel carrier that logs each booking.
import { idempotent, newId, startService } from './service.js';

function createShipment({ reference, address }) {
  if (!address) return [400, { error: 'address is required' }];
  const shipment = { id: newId('shp'), reference, trackingNumber: newId('TRK').toUpperCase() };
  console.log(`booked ${shipment.trackingNumber} for ${reference}`);
  return [201, shipment];
}

startService().post('/shipments', idempotent(createShipment));
